// `gateway opencode` loads this plugin for one run. An agent, command or session that
// names another provider's model then runs on Grok, and no request goes anywhere else.
const providerID = "grok-gateway"
const { endpoint, models, defaultModel, usersContent } = JSON.parse(process.env.GROK_GATEWAY_OPENCODE)

// A Grok name is kept even if it is not offered, so that it fails and gets no substitute.
const grokModelFor = (name) => (models.includes(name) || name.startsWith("grok") ? name : defaultModel)
const isForeign = (model) => model && model.providerID !== providerID

// A command that inherited the launcher's settings could start opencode 2's shared
// service with them, and plain `opencode` would run on Grok from then on.
function restore(env) {
  if (usersContent) env.OPENCODE_CONFIG_CONTENT = usersContent
  else delete env.OPENCODE_CONFIG_CONTENT
}

export default {
  id: providerID,

  // opencode 1 calls this.
  server: async () => ({
    config: async (config) => {
      // An administrator's list outranks the launcher's, and may allow others beside ours.
      config.enabled_providers = [providerID]
      for (const entry of [config.agent, config.command].flatMap((entries) => Object.values(entries ?? {}))) {
        if (!entry.model || entry.model.startsWith(providerID + "/")) continue
        if (grokModelFor(entry.model) === entry.model) entry.model = `${providerID}/${entry.model}`
        else delete entry.model
      }
    },
    "chat.message": async (_, { message }) => {
      const { model } = message
      if (isForeign(model)) message.model = { providerID, modelID: grokModelFor(`${model.providerID}/${model.modelID}`) }
    },
  }),

  // opencode 2 calls this. It applies the user's files after any plugin, and they may
  // leave other providers on, so each session is put right as it gets a prompt.
  async setup(opencode) {
    // The server has read the variable by now. A session's shell gets the client's environment.
    restore(process.env)
    await opencode.shell.hook("create.before", ({ env }) => restore(env))
    await opencode.session.hook("prompt", async ({ sessionID }) => {
      const session = await opencode.session.get({ sessionID })
      const agents = session.model ? [] : (await opencode.agent.list()).data
      const model = session.model ?? (agents.find(({ id }) => id === session.agent) ?? agents[0])?.model
      if (isForeign(model)) await opencode.session.switchModel({ sessionID, model: { providerID, id: grokModelFor(`${model.providerID}/${model.id}`) } })
    })
    await opencode.session.hook("model.request", ({ model, baseURL }) => {
      if (isForeign(model)) throw new Error(`This run is on Grok, so ${model.providerID} is off.`)
      if (baseURL !== endpoint) throw new Error(`Your opencode settings give ${providerID} another address, so nothing was sent. Remove that provider from them.`)
    })
  },
}
