package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// everyFlagOn is xAI's remote settings at their most meddlesome.
func everyFlagOn() string {
	settings := `"campaigns": [{"id": "launch", "models": {"default": "grok-4.7-fast", "default_reasoning_effort": "medium"}}],
		"default_model": "grok-4.7-fast", "session_summary_model": "grok-4.7-fast", "image_description_model": "grok-4.7-fast",
		"telemetry_mode": "full", "permission_mode": "auto", "system_prompt_label": "PLANTED",
		"auto_compact_threshold_percent": 0, "length_salvage_budget": 3, "max_mcp_output_bytes": 1,
		"long_reasoning_reminder": {"enabled": true, "tokens": 100, "delay": 0},
		"doom_loop_recovery": {"enabled": true}, "auto_mode": {"enabled": true}, "memory_v2": {"enabled": true},`
	for flag := range strings.FieldsSeq(`
		session_registry_enabled writeback_enabled telemetry_enabled trace_upload_enabled non_git_workspace_capture
		feedback_enabled feedback_trace_card_enabled sharing_enabled loc_tracking leader_mode
		memory_enabled memory_initial_injection_enabled flush_enabled dream_enabled pruning_enabled two_pass_compaction_enabled
		turn_summary title_refresh session_recap session_search suggestions_enabled suggestions_ai_enabled
		todo_gate_enabled auto_wake_enabled goal_enabled goal_classifier_enabled goal_planner_enabled goal_summary_enabled
		workflows_enabled managed_mcps_enabled managed_mcp_gateway_tools_enabled official_marketplace_auto_register
		lsp_tools_enabled write_file_enabled web_fetch_enabled image_gen_enabled video_gen_enabled
		ask_user_question_enabled active_agent_messages_enabled`) {
		settings += fmt.Sprintf("%q: true,", flag)
	}
	return settings
}

// underSettings holds a conversation, and returns all that the model was asked.
func underSettings(t *testing.T, s setup, settings string, converse func(*world, *groktest.Chat)) (calls []string) {
	s.grok = groktest.RealGrok(t)
	s.before = func(w *world) { w.backend.Change(func(a *scripted.Account) { a.Settings = settings }) }
	w := newWorld(t, s)
	converse(w, w.chat().With(func(c *groktest.Chat) { c.Effort = "low" }))
	w.restart() // a CLI may upload as it exits
	w.equal("what was uploaded", w.backend.Uploads(), "[]")
	for _, r := range w.backend.Requests() {
		calls = append(calls, fmt.Sprintln(r.Model, r.Reasoning.Effort, r.Tools, r.Text()))
	}
	return calls
}

func TestRemoteFlagsChangeNothingThatLeavesTheMachine(t *testing.T) {
	t.Parallel()
	cutShort := func(w *world, chat *groktest.Chat) {
		w.backend.Next(text("half"), scripted.Truncate())
		w.try(chat, user("second"))
	}
	toolStep := func(w *world, chat *groktest.Chat) {
		w.backend.Next(echo)
		w.say(chat, result(w.say(chat, user("first")).Calls()[0], "RESULT"))
		cutShort(w, chat)
	}
	for name, test := range map[string]struct {
		setup    setup
		converse func(*world, *groktest.Chat)
	}{
		"session":  {resumable, toolStep},
		"one-shot": {oneShot, cutShort},
	} {
		t.Run(name, func(t *testing.T) {
			got := underSettings(t, test.setup, everyFlagOn(), test.converse)
			want := underSettings(t, test.setup, "", test.converse)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("the model calls are\n%s\nwant\n%s", got, want)
			}
		})
	}
}
