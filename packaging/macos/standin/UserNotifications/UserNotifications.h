// The part of Apple's framework that the app uses. GNUstep has none of it.
#pragma once

#import <Foundation/Foundation.h>

typedef NSUInteger UNAuthorizationOptions;
enum { UNAuthorizationOptionAlert = 1 << 2 };

@class UNNotificationTrigger;

@interface UNMutableNotificationContent : NSObject
@property(copy) NSString *title;
@property(copy) NSString *body;
@end

@interface UNNotificationRequest : NSObject
+ (instancetype)requestWithIdentifier:(NSString *)identifier
                              content:(UNMutableNotificationContent *)content
                              trigger:(UNNotificationTrigger *)trigger;
@end

@interface UNUserNotificationCenter : NSObject
+ (UNUserNotificationCenter *)currentNotificationCenter;
- (void)requestAuthorizationWithOptions:(UNAuthorizationOptions)options completionHandler:(void (^)(BOOL, NSError *))handler;
- (void)addNotificationRequest:(UNNotificationRequest *)request withCompletionHandler:(void (^)(NSError *))handler;
@end
