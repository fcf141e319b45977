//go:build cgo

package window

/*
#cgo CFLAGS: -x objective-c -fobjc-arc
#cgo LDFLAGS: -framework Cocoa

#import <Cocoa/Cocoa.h>
#include <unistd.h>

static void gatewayLeaveAtLogout(void) {
  [[[NSWorkspace sharedWorkspace] notificationCenter] addObserverForName:NSWorkspaceWillPowerOffNotification
                                                                  object:nil
                                                                   queue:nil
                                                              usingBlock:^(NSNotification *note) { _exit(0); }];
}
*/
import "C"

// leaveAtLogout exits before the request to quit arrives. GLFW turns that down,
// which would cancel the logout.
func leaveAtLogout() { C.gatewayLeaveAtLogout() }
