// `gateway opencode` loads this plugin for one run. An agent, command or session that
// names another provider's model then runs on Grok, and no request goes anywhere else.
const provider = "grok-gateway"

export default {
  id: provider,

  // opencode 1 calls this.
  server: async () => ({
    config: async (config) => {
      // An administrator's list outranks the launcher's, and may allow others beside ours.
      config.enabled_providers = [provider]
      for (const entry of [config.agent, config.command].flatMap((entries) => Object.values(entries ?? {}))) {
        if (entry.model && !entry.model.startsWith(provider + "/")) delete entry.model
      }
    },
  }),

  // opencode 2 calls this.
  async setup(opencode) {
    await opencode.provider.transform((providers) => {
      for (const { provider: { id } } of providers.list()) if (id !== provider) providers.remove(id)
    })
    await opencode.agent.transform((agents) => {
      for (const { id, model } of agents.list()) {
        if (model && model.providerID !== provider) agents.update(id, (agent) => delete agent.model)
      }
    })
    await opencode.session.hook("prompt", async ({ sessionID }) => {
      const session = await opencode.session.get({ sessionID })
      if (!session.model || session.model.providerID === provider) return
      const name = JSON.parse(process.env.OPENCODE_CONFIG_CONTENT).model
      await opencode.session.switchModel({ sessionID, model: { providerID: provider, id: name.slice(provider.length + 1) } })
    })
    await opencode.session.hook("model.request", ({ model }) => {
      if (model.providerID !== provider) throw new Error(`This run is on Grok, so ${model.providerID} is off.`)
    })
  },
}
