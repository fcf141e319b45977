package provider

import (
	"context"

	"gateway/engine/control"
	"gateway/engine/savings/loopguard"
	"gateway/engine/savings/skills"
	"gateway/engine/turn"
)

func (p *Provider) guardLoops(req *turn.Request) {
	switch loopguard.Inspect(req) {
	case loopguard.Looping:
		req.Advice = loopguard.Note
	case loopguard.Stuck:
		p.Notices.Post(control.Notice{
			Provider: p.ID, Project: req.Project(), Conversation: p.Sessions.ID(req.Conversation),
			Severity: turn.Warning, Code: stuck, Notify: true,
			Title:  "Grok seems to be stuck",
			Detail: "It keeps running a step that fails in the same way, and each try spends allowance. Look at the conversation.",
		})
	case loopguard.Fine:
	}
}

func (p *Provider) learnSkills(ctx context.Context, req *turn.Request, starting bool) {
	project := req.Folder()
	switch {
	case project == "":
	case starting:
		req.Lessons = p.Skills.Lessons(project)
	default: // a fact that cannot be stored is no reason to fail a turn
		_ = p.Skills.Learn(ctx, project, req.Conversation, skills.Observe(req))
	}
}
