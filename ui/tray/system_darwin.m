//go:build cgo

#import <Cocoa/Cocoa.h>

#include "_cgo_export.h"

// Finder does not start a running app again. It sends a reopen event, for which
// systray's delegate has no handler.
@interface GatewayReopener : NSObject
@end

@implementation GatewayReopener
- (void)reopen:(NSAppleEventDescriptor *)event reply:(NSAppleEventDescriptor *)reply {
  gatewayReopened();
}
@end

static GatewayReopener *reopener; // the event manager does not retain it
static id<NSObject> activity;     // keeps App Nap from throttling an app with no window

// This runs after launch, so that AppKit's own handler does not replace ours.
// The policy keeps the app out of the Dock when it runs outside its bundle too.
void gatewayBecomeAccessory(void) {
  dispatch_async(dispatch_get_main_queue(), ^{
    [NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
    activity = [[NSProcessInfo processInfo] beginActivityWithOptions:NSActivityUserInitiatedAllowingIdleSystemSleep
                                                              reason:@"Serving Codex"];
    reopener = [[GatewayReopener alloc] init];
    [[NSAppleEventManager sharedAppleEventManager] setEventHandler:reopener
                                                       andSelector:@selector(reopen:reply:)
                                                     forEventClass:kCoreEventClass
                                                        andEventID:kAEReopenApplication];
  });
}
