"""Calls each API through the gateway: whole, streamed, with a tool, to count tokens, and with no budget left."""

import os
import sys

import anthropic
import openai
from google import genai

GATEWAY, BROKE = os.environ["GATEWAY"], sys.argv[1]
HELLO = [{"role": "user", "content": "hello"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}


def weather(city: str) -> str:
    """Gives the weather in a city."""
    return "Rain in " + city


def status(call):
    try:
        call()
    except (anthropic.APIStatusError, openai.APIStatusError, genai.errors.APIError) as error:
        assert "Run budget exhausted" in str(error), error
        return getattr(error, "status_code", None) or error.code


def messages(url):
    return anthropic.Anthropic(base_url=url, api_key="placeholder")


def gpt(url):
    return openai.OpenAI(base_url=url + "/v1", api_key="placeholder")


def gemini(url):
    return genai.Client(api_key="placeholder", http_options={"base_url": url})


client, call = messages(GATEWAY), {"model": "claude-sonnet-5-6", "max_tokens": 1000, "messages": HELLO}
with client.messages.stream(**call) as stream:
    streamed = stream.get_final_text()
print(
    "anthropic",
    client.messages.create(**call).content[0].text,
    streamed,
    client.beta.messages.tool_runner(**call, tools=[anthropic.beta_tool(weather)]).until_done().content[0].text,
    client.messages.count_tokens(model=call["model"], messages=HELLO).input_tokens,
    status(lambda: messages(BROKE).messages.create(**call)),
)

client, call = gpt(GATEWAY), {"model": "gpt-4.1", "messages": HELLO}
tools = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]
asked = client.chat.completions.create(**call, tools=tools).choices[0].message
result = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": weather("Oslo")}
print(
    "chat",
    client.chat.completions.create(**call).choices[0].message.content,
    "".join(chunk.choices[0].delta.content or "" for chunk in client.chat.completions.create(**call, stream=True)),
    client.chat.completions.create(model=call["model"], messages=[*HELLO, asked, result]).choices[0].message.content,
    status(lambda: gpt(BROKE).chat.completions.create(**call)),
)

call = {"model": "gpt-6-sol", "input": HELLO}
asked = client.responses.create(**call, tools=[{"type": "function", "name": "weather", "parameters": CITY}]).output
result = {"type": "function_call_output", "call_id": asked[0].call_id, "output": weather("Oslo")}
print(
    "responses",
    client.responses.create(**call).output_text,
    list(client.responses.create(**call, stream=True))[-1].response.output_text,
    client.responses.create(model=call["model"], input=[*HELLO, *asked, result]).output_text,
    status(lambda: gpt(BROKE).responses.create(**call)),
)

client, broke, call = gemini(GATEWAY), gemini(BROKE), {"model": "gemini-3.1-pro-preview", "contents": "hello"}
config = {"tools": [weather], "system_instruction": "Be brief", "thinking_config": {"thinking_budget": 500}}
print(
    "gemini",
    client.models.generate_content(**call).text,
    "".join(chunk.text or "" for chunk in client.models.generate_content_stream(**call)),
    client.chats.create(model=call["model"], config=config).send_message("hello").text,
    client.models.count_tokens(**call).total_tokens,
    status(lambda: broke.models.generate_content(**call)),
)
