package e2e

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// Each format is tried with its makers' SDK, which names no conversation. The model
// thinks, speaks and makes two calls, and then answers.

const bareModel = "grok-4.7"

func withSDK(t *testing.T, test func(m *machine, streamed bool)) {
	t.Helper()
	t.Parallel()
	for name, streamed := range map[string]bool{"whole": false, "streamed": true} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, "", `"mode": "resumable"`)
			m.start()
			m.backend.Next(scripted.Thought("hm"), text("Look"), text("ing."), scripted.Use("echo", `{"n":1}`), scripted.Use("echo", `{"n":2}`))
			m.backend.Next(text("DONE"))
			m.backend.Next(text("half"), scripted.Truncate())
			m.backend.Next(scripted.Reject(402, "SECRET"))
			test(m, streamed)
			m.heard("RULES", "FIRST", "DONE", "SECOND", "THIRD")
			m.contains(m.backend.Last().Text(), "RESULT0", "RESULT1")
			m.equal("the seeds and model calls", []int{m.backend.Seeds(), len(m.backend.Requests())}, "[1 4]")
			m.carriedNothingOver()
		})
	}
}

func (m *machine) openAI() openai.Client {
	return openai.NewClient(openaioption.WithBaseURL(m.chat().Endpoint), openaioption.WithAPIKey(m.chat().Token))
}

func TestMessagesWithAnthropicsSDK(t *testing.T) {
	withSDK(t, func(m *machine, streamed bool) {
		client := anthropic.NewClient(anthropicoption.WithBaseURL("http://"+m.listen), anthropicoption.WithAPIKey(m.chat().Token))
		params := anthropic.MessageNewParams{
			Model: bareModel, MaxTokens: 2000, System: []anthropic.TextBlockParam{{Text: "RULES"}}, Thinking: anthropic.ThinkingConfigParamOfEnabled(1024),
			Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{Name: "echo"}}},
		}
		send := func(blocks ...anthropic.ContentBlockParamUnion) (message *anthropic.Message, err error) {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
			if streamed {
				stream := client.Messages.NewStreaming(m.Context(), params)
				for message = new(anthropic.Message); stream.Next(); {
					m.must(message.Accumulate(stream.Current()))
				}
				err = stream.Err()
			} else {
				message, err = client.Messages.New(m.Context(), params)
			}
			if err == nil {
				params.Messages = append(params.Messages, message.ToParam())
			}
			return message, err
		}
		_, picture, _ := strings.Cut(groktest.PictureURL(), ",")
		first, err := send(anthropic.NewImageBlockBase64("image/png", picture), anthropic.NewTextBlock("FIRST"))
		m.must(err)
		blocks := first.Content
		m.equal("the reply", []any{blocks[0].Thinking, blocks[1].Text, blocks[2].Name, string(blocks[3].Input), first.StopReason}, `[hm Looking. echo {"n":2} tool_use]`)
		m.equal("its usage", []int64{first.Usage.InputTokens, first.Usage.CacheReadInputTokens, first.Usage.OutputTokens}, "[60 40 20]")
		second, err := send(anthropic.NewToolResultBlock(blocks[3].ID, "RESULT1", true), anthropic.NewToolResultBlock(blocks[2].ID, "RESULT0", false))
		m.must(err)
		third, err := send(anthropic.NewTextBlock("SECOND"))
		m.must(err)
		m.equal("the stops", []any{second.StopReason, third.StopReason}, "[end_turn max_tokens]")
		_, err = send(anthropic.NewTextBlock("THIRD"))
		m.contains(fmt.Sprint(err), "429", "rate_limit_error")

		count, err := client.Messages.CountTokens(m.Context(), anthropic.MessageCountTokensParams{
			Model: bareModel, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(strings.Repeat("word", 1000)))},
		})
		m.must(err)
		m.equal("the estimate, in hundreds", count.InputTokens/100, 10)
		models, err := client.Models.List(m.Context(), anthropic.ModelListParams{})
		m.must(err)
		m.equal("the first model", models.Data[0].ID, groktest.Model)
	})
}

func TestChatCompletionsWithOpenAIsSDK(t *testing.T) {
	withSDK(t, func(m *machine, streamed bool) {
		client := m.openAI()
		params := openai.ChatCompletionNewParams{
			Model: bareModel, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage("RULES")},
			Tools:         []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "echo"})},
			StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
		}
		send := func(messages ...openai.ChatCompletionMessageParamUnion) (completion *openai.ChatCompletion, err error) {
			params.Messages = append(params.Messages, messages...)
			if streamed {
				var whole openai.ChatCompletionAccumulator
				stream := client.Chat.Completions.NewStreaming(m.Context(), params)
				for stream.Next() {
					m.equal("the chunk fits", whole.AddChunk(stream.Current()), true)
				}
				completion, err = &whole.ChatCompletion, stream.Err()
			} else {
				completion, err = client.Chat.Completions.New(m.Context(), params)
			}
			if err == nil {
				params.Messages = append(params.Messages, completion.Choices[0].Message.ToParam())
			}
			return completion, err
		}
		first, err := send(openai.UserMessage("FIRST"))
		m.must(err)
		choice := first.Choices[0]
		calls := choice.Message.ToolCalls
		m.equal("the reply", []string{choice.Message.Content, calls[0].Function.Name, calls[1].Function.Arguments, choice.FinishReason}, `[Looking. echo {"n":2} tool_calls]`)
		m.equal("its usage", []int64{first.Usage.PromptTokens, first.Usage.PromptTokensDetails.CachedTokens, first.Usage.TotalTokens}, "[100 40 120]")
		second, err := send(openai.ToolMessage("RESULT0", calls[0].ID), openai.ToolMessage("RESULT1", calls[1].ID))
		m.must(err)
		m.restart(syscall.SIGTERM)
		third, err := send(openai.UserMessage("SECOND"))
		m.must(err)
		m.equal("the stops", []string{second.Choices[0].FinishReason, third.Choices[0].FinishReason}, "[stop length]")
		_, err = send(openai.UserMessage("THIRD"))
		m.outOfAllowance(err)
	})
}

func TestResponsesWithOpenAIsSDK(t *testing.T) {
	withSDK(t, func(m *machine, streamed bool) {
		client := m.openAI()
		params := responses.ResponseNewParams{
			Model: bareModel, Instructions: openai.String("RULES"),
			Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{Name: "echo"}}},
		}
		send := func(items ...responses.ResponseInputItemUnionParam) (response *responses.Response, err error) {
			params.Input.OfInputItemList = items
			if streamed {
				stream := client.Responses.NewStreaming(m.Context(), params)
				for stream.Next() {
					response = new(stream.Current().Response)
				}
				err = stream.Err()
			} else {
				response, err = client.Responses.New(m.Context(), params)
			}
			if err == nil {
				params.PreviousResponseID = openai.String(response.ID)
			}
			return response, err
		}
		say := func(words string) responses.ResponseInputItemUnionParam {
			return responses.ResponseInputItemParamOfMessage(words, responses.EasyInputMessageRoleUser)
		}
		first, err := send(say("FIRST"))
		m.must(err)
		m.equal("the reply", []any{first.OutputText(), first.Output[3].AsFunctionCall().Arguments, first.Usage.InputTokensDetails.CachedTokens}, `[Looking. {"n":2} 40]`)
		var results []responses.ResponseInputItemUnionParam
		for n, call := range first.Output[2:] {
			item := fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":"RESULT%d"}`, call.CallID, n)
			results = append(results, param.Override[responses.ResponseInputItemUnionParam](jsontext.Value(item)))
		}
		m.restart(syscall.SIGTERM)
		_, err = send(results...)
		m.must(err)
		third, err := send(say("SECOND"))
		m.must(err)
		m.equal("why it stopped", third.IncompleteDetails.Reason, "max_output_tokens")
		_, err = send(say("THIRD"))
		m.outOfAllowance(err)
	})
}

// outOfAllowance checks that OpenAI's SDK read the refusal as its own API's.
func (m *machine) outOfAllowance(err error) {
	m.Helper()
	refusal, ok := errors.AsType[*openai.Error](err)
	if !ok {
		m.Fatalf("got %v, want an API error", err)
	}
	m.equal("the refusal", fmt.Sprint(refusal.StatusCode, " ", refusal.Code), "429 usage_limit_reached")
}
