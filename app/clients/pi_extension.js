// Keeps one run of pi on Grok Gateway. pi stops if an extension throws while it loads.
import { readFileSync } from "node:fs";
import { ModelRegistry, SettingsManager } from "@mariozechner/pi-coding-agent";

const provider = "grok-gateway";
const settings = () => JSON.parse(process.env.GROK_GATEWAY_PI);
const { endpoint, tokenPath, models, nested } = settings();
const isOurs = (model) => model?.provider === provider && model.baseUrl === endpoint;

// pi has no setting that turns other providers off, or that keeps a pick out of the user's file.
function replace(type, methods) {
  for (const [name, method] of Object.entries(methods)) {
    if (!(name in type.prototype)) throw new Error(`This pi has no ${type.name}.${name}, so the gateway cannot keep it on Grok.`);
    type.prototype[name] = method;
  }
}

export default function (pi) {
  const apiKey = readFileSync(tokenPath, "utf8").trim();
  pi.registerProvider(provider, {
    name: "Grok Gateway",
    baseUrl: endpoint,
    api: "openai-completions",
    apiKey,
    models: models.map(({ images, ...model }) => ({
      ...model,
      input: images ? ["text", "image"] : ["text"],
      cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
      // pi would send `store: false`, and the gateway would not save the conversation.
      compat: { supportsStore: false },
    })),
  });
  replace(ModelRegistry, {
    hasConfiguredAuth: isOurs,
    getApiKeyAndHeaders: async (model) =>
      isOurs(model) ? { ok: true, apiKey } : { ok: false, error: `This run is on Grok. Use plain pi for ${model.provider}/${model.id}.` },
    getApiKeyForProvider: async (name) => (name === provider ? apiKey : undefined),
  });
  replace(SettingsManager, {
    getDefaultProvider: () => provider,
    getDefaultModel: () => settings().defaultModel,
    getEnabledModels() {},
    // In the environment, a pick outlasts /new and reaches sub-agents.
    setDefaultModelAndProvider(_provider, defaultModel) {
      process.env.GROK_GATEWAY_PI = JSON.stringify({ ...settings(), defaultModel });
    },
    setDefaultThinkingLevel() {},
    setEnabledModels() {},
  });
  process.argv[1] = nested; // an extension starts a sub-agent by this path, or by PATH

  pi.on("session_start", async (_event, { model, modelRegistry }) => {
    const moveToGrok = () => pi.setModel(modelRegistry.find(provider, settings().defaultModel));
    const onGrok = modelRegistry instanceof ModelRegistry && (isOurs(model) || (await moveToGrok()));
    if (!onGrok) {
      console.error("The gateway cannot keep this pi on Grok, so it has stopped.");
      process.exit(1);
    }
  });
}
