//go:build cgo

#import <Cocoa/Cocoa.h>
#include <unistd.h>

#include "_cgo_export.h"

@interface GatewayQuitter : NSObject
@end

@implementation GatewayQuitter
- (void)quit:(id)sender {
  gatewayQuitChosen();
}
@end

static GatewayQuitter *quitter; // a menu item does not retain its target

void gatewayWindowStarted(void) {
  // GLFW's Quit item would close this window and leave the gateway running.
  quitter = [[GatewayQuitter alloc] init];
  NSMenuItem *appMenu = [[[NSApp mainMenu] itemArray] firstObject];
  for (NSMenuItem *item in [[appMenu submenu] itemArray]) {
    if ([item action] == @selector(terminate:)) {
      [item setTarget:quitter];
      [item setAction:@selector(quit:)];
    }
  }
  // GLFW turns down the system's request to quit, which would cancel a logout.
  [[[NSWorkspace sharedWorkspace] notificationCenter] addObserverForName:NSWorkspaceWillPowerOffNotification
                                                                  object:nil
                                                                   queue:nil
                                                              usingBlock:^(NSNotification *note) { _exit(0); }];
}

void gatewayRaiseWindow(void) {
  for (NSWindow *window in [NSApp windows]) {
    if ([window isVisible]) {
      [window orderFrontRegardless];
    }
  }
}
