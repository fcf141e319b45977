//go:build cgo

package desk

/*
#cgo CFLAGS: -x objective-c -fobjc-arc
#cgo LDFLAGS: -framework Foundation -framework UserNotifications

#include <stdbool.h>
#include <stdlib.h>

bool gatewayNotify(const char *title, const char *body);
*/
import "C"

import "unsafe"

// notifyAsApp reports whether Notification Center took the notification. The
// first time, it waits for the user to give or refuse permission.
func notifyAsApp(title, body string) bool {
	cTitle, cBody := C.CString(title), C.CString(body)
	defer C.free(unsafe.Pointer(cTitle))
	defer C.free(unsafe.Pointer(cBody))
	return bool(C.gatewayNotify(cTitle, cBody))
}
