// Package e2e tests and measures the built program from outside, as its users
// run it: with the real Codex in front and the real Grok CLI behind, where those
// are installed, and a scripted back end in xAI's place. It has only tests.
package e2e
