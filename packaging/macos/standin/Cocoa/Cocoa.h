// GNUstep's AppKit, and the one method of Apple's that it lacks.
#pragma once

#import <Foundation/Foundation.h>

#import <AppKit/AppKit.h>

@interface NSApplication (StandIn)
- (BOOL)setActivationPolicy:(NSApplicationActivationPolicy)policy;
@end
