//go:build cgo

#import <Foundation/Foundation.h>
#import <UserNotifications/UserNotifications.h>
#include <stdbool.h>

bool gatewayNotify(const char *title, const char *body) {
  @autoreleasepool {
    // Outside an app's bundle, even asking for the center throws.
    NSBundle *bundle = [NSBundle mainBundle];
    if ([bundle bundleIdentifier] == nil || ![[bundle bundlePath] hasSuffix:@".app"]) {
      return false;
    }
    UNUserNotificationCenter *center = [UNUserNotificationCenter currentNotificationCenter];
    dispatch_semaphore_t answered = dispatch_semaphore_create(0);
    __block bool allowed = false;
    [center requestAuthorizationWithOptions:UNAuthorizationOptionAlert
                          completionHandler:^(BOOL granted, NSError *error) {
                            allowed = granted;
                            dispatch_semaphore_signal(answered);
                          }];
    dispatch_semaphore_wait(answered, DISPATCH_TIME_FOREVER);
    if (allowed) {
      UNMutableNotificationContent *content = [[UNMutableNotificationContent alloc] init];
      content.title = [NSString stringWithUTF8String:title];
      content.body = [NSString stringWithUTF8String:body];
      NSString *identifier = [[NSUUID UUID] UUIDString];
      [center addNotificationRequest:[UNNotificationRequest requestWithIdentifier:identifier content:content trigger:nil]
               withCompletionHandler:nil];
    }
    return allowed;
  }
}
