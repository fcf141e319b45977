#!/usr/bin/env node
// Stands in for pi inside a launch. pi has no sub-agents of its own: an extension starts
// another pi, which would otherwise use the user's usual provider.
const { program, extension, commands } = JSON.parse(process.env.GROK_GATEWAY_PI);
const args = process.argv.slice(2);
process.execve(program, [program, ...(commands.includes(args[0]) ? [] : ["-e", extension]), ...args], process.env);
