package groktest

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"strings"

	"gateway/engine/grok/scripted"
)

// print is `grok -p`.
func (f *fake) print() error {
	profile, errProfile := os.ReadFile(flagValue("--agent"))
	file, errPrompt := os.ReadFile(flagValue("--prompt-file"))
	var prompt []block
	if err := errors.Join(errProfile, errPrompt, json.Unmarshal(file, &prompt)); err != nil {
		return err
	}
	_, system, _ := strings.Cut(string(profile), "\n---\n")
	req := &scripted.Request{Model: flagValue("-m"), Input: []scripted.Entry{{Role: "system", Content: scripted.Content(system)}, {Role: "user", Content: scripted.Content(textOf(prompt))}}}
	endpoint := os.Getenv("GW_MCP_URL")
	listTools(endpoint)

	fmt.Printf(`{"type":"system","subtype":"init","model":%q,"tools":%s,"mcp_servers":[{"name":"gateway"}]}`+"\n", req.Model, f.advertised())
	event := func(format string, args ...any) {
		fmt.Printf(`{"type":"stream_event","event":{`+format+"}}\n", args...)
	}
	usage, calling := scripted.UsualUsage, false
	for step := range f.think(context.Background(), req) {
		switch step.Kind {
		case scripted.KindText:
			event(`"type":"content_block_delta","delta":{"text":%s}`, encode(step.Text))
		case scripted.KindThought:
			event(`"type":"content_block_delta","delta":{"thinking":%s}`, encode(step.Text))
		case scripted.KindUsage:
			usage = step.Usage
		case scripted.KindReject, scripted.KindDrop:
			fmt.Printf(`{"type":"result","is_error":true,"errors":[%s]}`+"\n", encode(failureOf(step).Message+string(failureOf(step).Data)))
			return errors.New("the model call failed")
		default:
			calling = true
			event(`"type":"content_block_start","content_block":{"type":"tool_use","name":%q,"input":{}}`, step.Tool)
			event(`"type":"content_block_delta","delta":{"partial_json":%s}`, encode(step.Text))
			event(`"type":"content_block_stop"`)
		}
	}
	if calling { // like the real one, it says no more while a call is held
		return callMCP(context.Background(), endpoint, "tools/call", struct{}{}, new(struct{}))
	}
	event(`"type":"message_delta","usage":%s`, callUsage(usage))
	fmt.Printf(`{"type":"result","stop_reason":"end_turn","num_turns":1,"total_cost_usd":%v,"usage":%s}`+"\n", float64(usage.CostTicks)/1e10, callUsage(usage))
	return nil
}
