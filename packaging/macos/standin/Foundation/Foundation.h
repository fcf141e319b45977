// GNUstep's Foundation, and the names of Apple's that it lacks. No header in this
// folder has been checked against Apple's SDK.
#pragma once

// GCC's runtime has headers that ARC rejects. Foundation needs two types from them.
#define __objc_runtime_INCLUDE_GNU
#include <objc/objc.h>
#include <stdint.h>
typedef struct objc_ivar *Ivar;
typedef struct objc_method *Method;

#include_next <Foundation/Foundation.h>

typedef NSObject *dispatch_queue_t;
typedef NSObject *dispatch_semaphore_t;
typedef uint64_t dispatch_time_t;
#define DISPATCH_TIME_FOREVER UINT64_MAX

dispatch_queue_t dispatch_get_main_queue(void);
void dispatch_async(dispatch_queue_t queue, void (^work)(void));
dispatch_semaphore_t dispatch_semaphore_create(intptr_t count);
intptr_t dispatch_semaphore_signal(dispatch_semaphore_t semaphore);
intptr_t dispatch_semaphore_wait(dispatch_semaphore_t semaphore, dispatch_time_t until);

typedef uint32_t AEEventClass, AEEventID;
enum { kCoreEventClass = 'aevt', kAEReopenApplication = 'rapp' };

@interface NSAppleEventManager (StandIn)
+ (NSAppleEventManager *)sharedAppleEventManager;
- (void)setEventHandler:(id)handler andSelector:(SEL)selector forEventClass:(AEEventClass)kind andEventID:(AEEventID)event;
@end
