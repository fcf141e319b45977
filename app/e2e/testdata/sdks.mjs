// One conversation with a maker's SDK: node sdks.mjs API whole|streamed
// sdk_test.go scripts the model, and restarts the gateway when this prints a line.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.SDKS_DIR}/`);
const [api, streamed] = [process.argv[2], process.argv[3] === "streamed"];
const model = "grok-4.7";
const outOfAllowance = { status: 429, code: "usage_limit_reached" };

async function restart() {
  console.log("restart");
  await once(process.stdin, "data");
  process.stdin.pause();
}

async function messages() {
  const client = new (require("@anthropic-ai/sdk").Anthropic)();
  const params = {
    model, max_tokens: 2000, system: "RULES", thinking: { type: "enabled", budget_tokens: 1024 },
    tools: [{ name: "echo", input_schema: { type: "object" } }], messages: [],
  };
  async function send(...content) {
    params.messages.push({ role: "user", content });
    const reply = await (streamed ? client.messages.stream(params).finalMessage() : client.messages.create(params));
    params.messages.push({ role: "assistant", content: reply.content });
    return reply;
  }
  const text = (text) => ({ type: "text", text });
  const result = (call, content, is_error) => ({ type: "tool_result", tool_use_id: call.id, content, is_error });

  const picture = { type: "image", source: { type: "base64", media_type: "image/png", data: process.env.PICTURE.split(",")[1] } };
  const { content: [thought, words, first, second], stop_reason, usage } = await send(picture, text("FIRST"));
  assert.deepEqual([thought.thinking, words.text, first.name, second.input, stop_reason], ["hm", "Looking.", "echo", { n: 2 }, "tool_use"]);
  assert.deepEqual([usage.input_tokens, usage.cache_read_input_tokens, usage.output_tokens], [60, 40, 20]);
  assert.equal((await send(result(second, "RESULT1", true), result(first, "RESULT0", false))).stop_reason, "end_turn");
  assert.equal((await send(text("SECOND"))).stop_reason, "max_tokens");
  await assert.rejects(send(text("THIRD")), { status: 429, message: /rate_limit_error/ });

  const count = await client.messages.countTokens({ model, messages: [{ role: "user", content: "word".repeat(1000) }] });
  assert.equal(Math.floor(count.input_tokens / 100), 10);
  assert.equal((await client.models.list()).data[0].id, `grok/${model}`);
}

async function chat() {
  const { completions } = new (require("openai").OpenAI)().chat;
  const params = { model, messages: [{ role: "system", content: "RULES" }], tools: [{ type: "function", function: { name: "echo" } }] };
  async function send(...messages) {
    params.messages.push(...messages);
    const { choices: [choice], usage } = await (streamed
      ? completions.stream({ ...params, stream_options: { include_usage: true } }).finalChatCompletion()
      : completions.create(params));
    params.messages.push(choice.message);
    return { ...choice, usage };
  }
  const user = (content) => ({ role: "user", content });

  const { message: { content, tool_calls: calls }, finish_reason, usage } = await send(user("FIRST"));
  assert.deepEqual([content, calls[0].function.name, calls[1].function.arguments, finish_reason], ["Looking.", "echo", '{"n":2}', "tool_calls"]);
  assert.deepEqual([usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.total_tokens], [100, 40, 120]);
  assert.equal((await send(...calls.map((call, n) => ({ role: "tool", tool_call_id: call.id, content: `RESULT${n}` })))).finish_reason, "stop");
  await restart();
  assert.equal((await send(user("SECOND"))).finish_reason, "length");
  await assert.rejects(send(user("THIRD")), outOfAllowance);
}

async function responses() {
  const client = new (require("openai").OpenAI)();
  const params = { model, instructions: "RULES", tools: [{ type: "function", name: "echo" }] };
  async function send(input) {
    const response = await (streamed ? client.responses.stream({ ...params, input }).finalResponse() : client.responses.create({ ...params, input }));
    params.previous_response_id = response.id;
    return response;
  }

  const { output: [, words, ...calls], usage } = await send("FIRST");
  assert.deepEqual([words.content[0].text, calls[1].arguments, usage.input_tokens_details.cached_tokens], ["Looking.", '{"n":2}', 40]);
  await restart();
  await send(calls.map(({ call_id }, n) => ({ type: "function_call_output", call_id, output: `RESULT${n}` })));
  assert.equal((await send("SECOND")).incomplete_details.reason, "max_output_tokens");
  await assert.rejects(send("THIRD"), outOfAllowance);
}

await { messages, chat, responses }[api]();
process.stdin.destroy();
