// `gateway opencode` loads this plugin for one run. An agent, command or session that
// names another provider's model then runs on Grok, and no request goes anywhere else.
const providerID = "grok-gateway"
const firstModel = () => JSON.parse(process.env.OPENCODE_CONFIG_CONTENT).model.slice(providerID.length + 1)
const isForeign = (model) => model && model.providerID !== providerID

export default {
  id: providerID,

  // opencode 1 calls this.
  server: async () => ({
    config: async (config) => {
      // An administrator's list outranks the launcher's, and may allow others beside ours.
      config.enabled_providers = [providerID]
      for (const entry of [config.agent, config.command].flatMap((entries) => Object.values(entries ?? {}))) {
        if (entry.model && !entry.model.startsWith(providerID + "/")) delete entry.model
      }
    },
    "chat.message": async (_, { message }) => {
      if (isForeign(message.model)) message.model = { providerID, modelID: firstModel() }
    },
  }),

  // opencode 2 calls this. It applies the user's files after any plugin, and they may
  // leave other providers on, so each session is put right as it gets a prompt.
  async setup(opencode) {
    await opencode.session.hook("prompt", async ({ sessionID }) => {
      const session = await opencode.session.get({ sessionID })
      const agents = session.model ? [] : (await opencode.agent.list()).data
      const agent = agents.find(({ id }) => id === session.agent) ?? agents[0]
      if (isForeign(session.model ?? agent?.model)) await opencode.session.switchModel({ sessionID, model: { providerID, id: firstModel() } })
    })
    await opencode.session.hook("model.request", ({ model }) => {
      if (isForeign(model)) throw new Error(`This run is on Grok, so ${model.providerID} is off.`)
    })
  },
}
