package control

import "time"

// keepCountdowns moves each session's closing time onto this process's monotonic
// clock, which JSON cannot carry. That clock stands still while the machine
// sleeps, as the session's timer does, so the time left stays true.
func (s Status) keepCountdowns(now time.Time) {
	for _, p := range s.Providers {
		for _, session := range p.Sessions {
			if at := session.ClosesAt; at != nil {
				*at = now.Add(at.Sub(now))
			}
		}
	}
}
