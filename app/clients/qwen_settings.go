package clients

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"gateway/engine/turn"
)

// qwenFixed leaves every side job to the chat's model, and turns off those that nobody asked for.
// The two built-in agents that it denies are other programs, with providers of their own.
const qwenFixed = `{
	"security": {"auth": {"selectedType": "openai", "enforcedType": "openai"}},
	"model": {"skipNextSpeakerCheck": true},
	"fastModel": "", "compactionModel": "", "visionModel": "", "advisorModel": "", "modelFallbacks": "",
	"imageModel": "", "videoModel": "", "voiceModel": "",
	"agents": {"builtin": {"exploreModel": "inherit"}},
	"permissions": {"deny": ["Agent(claude-code)", "Agent(codex)"]},
	"tools": {"webSearch": {"enabled": false}},
	"memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
	"ui": {"enableFollowupSuggestions": false, "enableSpeculation": false},
	"general": {"showSessionRecap": false}
}`

type qwenSettings struct {
	Model struct {
		Name    string `json:"name"`
		BaseURL string `json:"baseUrl"`
	} `json:"model"`
	Providers map[string][]qwenModel `json:"modelProviders"`
	Agents    struct {
		Grades map[string]string `json:"modelGrades,omitempty"`
	} `json:"agents"`
	Tools struct {
		Approval string `json:"approvalMode,omitzero"`
	} `json:"tools"`
}

type qwenModel struct {
	ID      string `json:"id"`
	Name    string `json:"name,omitzero"`
	BaseURL string `json:"baseUrl"`
	Key     string `json:"envKey"`
	Config  struct {
		Window     int `json:"contextWindowSize"`
		Modalities struct {
			Image bool `json:"image"`
		} `json:"modalities"`
		// Body is laid over each request.
		Body struct {
			Model string `json:"model"`
		} `json:"extra_body,omitzero"`
	} `json:"generationConfig"`
}

func newQwenSettings(r Request, chosen turn.Model, pinned []string, sources []source) (settings qwenSettings) {
	settings.Model.Name, settings.Model.BaseURL = chosen.Name, r.Endpoint
	settings.Providers, settings.Agents.Grades = map[string][]qwenModel{}, map[string]string{}
	// Qwen Code merges these by name, so each of the user's has to be replaced.
	for _, s := range sources {
		for _, name := range s.section("modelProviders").names() {
			settings.Providers[name] = nil
		}
		grades := s.section("agents").section("modelGrades")
		for _, name := range grades.names() {
			settings.Agents.Grades[name] = cmp.Or(modelNamed(r.Models, qwenModelName(grades.text(name))).Name, chosen.Name)
		}
	}
	var models []qwenModel
	for _, m := range r.Models {
		models = append(models, newQwenModel(r, m))
	}
	for _, name := range pinned {
		m := modelNamed(r.Models, name)
		if m.Name == "" {
			m = chosen
		}
		alias := newQwenModel(r, m)
		alias.ID, alias.Name, alias.Config.Body.Model = name, name+" (runs on "+m.Name+")", m.Name
		models = append(models, alias)
	}
	settings.Providers[qwenProtocol] = models
	// Left alone it is auto, which has a model judge each command.
	if !slices.ContainsFunc(sources, func(s source) bool { return s.section("tools").has("approvalMode") }) {
		settings.Tools.Approval = "default"
	}
	return settings
}

func newQwenModel(r Request, m turn.Model) qwenModel {
	model := qwenModel{ID: m.Name, Name: m.DisplayName, BaseURL: r.Endpoint, Key: qwenTokenVariable}
	model.Config.Window, model.Config.Modalities.Image = m.ContextWindow, m.Images
	return model
}

// installQwenSettings names the file by its content, so that launches can differ. It stays,
// since a process that outlived it would go back to the user's provider.
func installQwenSettings(r Request, system source, ours qwenSettings) (string, error) {
	settings := system.object
	settings.remove("modelProviders")
	fixed, _ := parseObject([]byte(qwenFixed))
	if err := cmp.Or(settings.merge(fixed), settings.merge(objectOf(ours))); err != nil {
		return "", fmt.Errorf("in %s, %w", system.name, err)
	}
	content := settings.compact()
	return r.install(fmt.Sprintf("qwen-settings/%.8x.json", sha256.Sum256(content)), content)
}
