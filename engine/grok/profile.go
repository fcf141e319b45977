package grok

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The two built-in tools through which Grok reaches MCP tools.
const (
	SearchTool = "search_tool"
	UseTool    = "use_tool"
)

// nativeTools are all the others, in every spelling that a release has used.
var nativeTools = []string{
	"run_terminal_command", "run_terminal_cmd", "read_file", "search_replace", "write", "apply_patch",
	"list_dir", "grep", "grep_files", "todo_write", "update_goal", "monitor", "workflow", "Agent",
	"spawn_subagent", "kill_command_or_subagent", "get_command_or_subagent_output", "wait_commands_or_subagents",
	"scheduler_create", "scheduler_delete", "scheduler_list", "enter_plan_mode", "exit_plan_mode",
	"ask_user_question", "send_feedback", "web_search", "web_fetch", "x_search",
	"image_gen", "image_edit", "image_to_video", "reference_to_video",
}

// profileForm limits the tools three ways, because each way alone fails open
// in some case. With no profile at all the CLI runs commands without asking.
const profileForm = `---
name: gateway
description: Thinks, and leaves every tool to the caller
promptMode: full
toolConfig:
  tools:
    - id: "GrokBuild:search_tool"
      description_override: "Get a tool's whole text."
    - id: "GrokBuild:use_tool"
      description_override: "Call a tool. The file forms are disabled."
tools: [%s]
disallowedTools: [%s]
injectDefaultTools: false
agentsMd: false
discoverSkills: false
userMessageTemplate: "Session start."
---
`

// toolLists are the CLI's own tools that a process has, and those that it must not have.
func (s Spec) toolLists() (allowed, barred string) {
	tools, others := []string{SearchTool, UseTool}, nativeTools
	if s.Search {
		tools, others = append(tools, WebSearchTool), slices.DeleteFunc(slices.Clone(others), func(name string) bool { return name == WebSearchTool })
	}
	return strings.Join(tools, ","), strings.Join(others, ",")
}

func (s Spec) profileHead() string {
	allowed, barred := s.toolLists()
	return fmt.Sprintf(profileForm, allowed, barred)
}

var templateOpener = regexp.MustCompile(`\$\{([{%#])`)

// writeProfile escapes the body, which is a template: one stray "${#" in it
// would silently empty the whole system prompt.
func (w *Workspace) writeProfile(spec Spec, body string) (string, error) {
	return w.write("profile.md", spec.profileHead()+templateOpener.ReplaceAllString(body, `$${{ "$${" }}$1`)+"\n")
}
