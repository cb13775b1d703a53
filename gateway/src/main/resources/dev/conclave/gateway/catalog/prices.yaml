# List prices in US dollars for a million tokens, in the form of the configuration's models section.
# infra/scripts/refresh-prices wrote this on 2026-12-29, from Pydantic's genai-prices 0.4.1
# and LiteLLM 1.115.1.

# Anthropic
claude-fable-5:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-fable-5-1:
  usd_per_mtok: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, cache_write_1h: 20}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-fable-5-2:
  usd_per_mtok: {input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16}
  multipliers: {fast: 2, us: 1.1}
  max_output_tokens: 128000
claude-haiku-4-5:
  usd_per_mtok: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2}
  max_output_tokens: 64000
claude-haiku-5-5:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2}
  long_context:
    above_tokens: 100000
    usd_per_mtok: {input: 0.5, output: 2.5, cache_read: 0.05, cache_write: 0.625, cache_write_1h: 1}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-mythos-5-2:
  usd_per_mtok: {input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16}
  multipliers: {fast: 2, us: 1.1}
  max_output_tokens: 128000
claude-opus-4-1:
  usd_per_mtok: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30}
claude-opus-4-5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  max_output_tokens: 64000
claude-opus-4-6:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-opus-4-7:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-opus-4-8:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  multipliers: {fast: 2, us: 1.1}
  max_output_tokens: 128000
claude-opus-5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
  multipliers: {fast: 2, us: 1.1}
  max_output_tokens: 128000
claude-opus-5-5:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8}
  multipliers: {fast: 2, us: 1.1}
  max_output_tokens: 128000
claude-opus-5-6:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8}
  multipliers: {fast: 2}
  max_output_tokens: 128000
claude-sonnet-4-5:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5, cache_write_1h: 12}
  max_output_tokens: 64000
claude-sonnet-4-6:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-sonnet-5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, cache_write_1h: 4}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-sonnet-5-5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}
  multipliers: {us: 1.1}
  max_output_tokens: 128000
claude-sonnet-5-6:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}
  max_output_tokens: 128000

# Google
gemini-2.5-flash:
  usd_per_mtok: {input: 0.3, output: 2.5, cache_read: 0.03}
  usd_per_search: 0.035
  max_output_tokens: 65536
gemini-2.5-flash-lite:
  usd_per_mtok: {input: 0.1, output: 0.4, cache_read: 0.01}
  usd_per_search: 0.035
  max_output_tokens: 65536
gemini-2.5-pro:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075}
  usd_per_search: 0.035
  max_output_tokens: 65536
gemini-3-flash-preview:
  usd_per_mtok: {input: 0.5, output: 3, cache_read: 0.05}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.1-flash-lite:
  usd_per_mtok: {input: 0.25, output: 1.5, cache_read: 0.025}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.1-pro-preview:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.5-flash:
  usd_per_mtok: {input: 1.5, output: 9, cache_read: 0.15}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.5-flash-lite:
  usd_per_mtok: {input: 0.3, output: 2.5, cache_read: 0.03}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.6-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.7-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-3.8-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075}
  usd_per_search: 0.014
  max_output_tokens: 65536
gemini-4-argon:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2}
  multipliers: {flex: 0.5, priority: 1.8}
  usd_per_search: 0.014
  max_output_tokens: 1048576
gemini-4-carbon:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2}
  multipliers: {flex: 0.5, priority: 1.8}
  usd_per_search: 0.014
  max_output_tokens: 1048576
gemini-4-hydrogen:
  usd_per_mtok: {input: 1.5, output: 7.5, cache_read: 0.075}
  multipliers: {flex: 0.5, priority: 1.8}
  usd_per_search: 0.014
  max_output_tokens: 1048576
gemini-4-neon:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.15}
  multipliers: {flex: 0.5, priority: 1.8}
  usd_per_search: 0.014
  max_output_tokens: 1048576

# OpenAI
gpt-4.1:
  usd_per_mtok: {input: 2, output: 8, cache_read: 0.5}
  multipliers: {fast: 1.75, priority: 1.75}
  max_output_tokens: 32768
gpt-4.1-mini:
  usd_per_mtok: {input: 0.4, output: 1.6, cache_read: 0.1}
  multipliers: {fast: 1.75, priority: 1.75}
  max_output_tokens: 32768
gpt-4.1-nano:
  usd_per_mtok: {input: 0.1, output: 0.4, cache_read: 0.025}
  multipliers: {fast: 2, priority: 2}
  max_output_tokens: 32768
gpt-4o:
  usd_per_mtok: {input: 2.5, output: 10, cache_read: 1.25}
  multipliers: {fast: 1.7, priority: 1.7}
  max_output_tokens: 16384
gpt-4o-mini:
  usd_per_mtok: {input: 0.15, output: 0.6, cache_read: 0.075}
  multipliers: {fast: 1.667, priority: 1.667}
  max_output_tokens: 16384
gpt-5:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5-chat:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 16384
gpt-5-chat-latest:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 16384
gpt-5-codex:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5-mini:
  usd_per_mtok: {input: 0.25, output: 2, cache_read: 0.025}
  multipliers: {fast: 1.8, flex: 0.5, priority: 1.8}
  max_output_tokens: 128000
gpt-5-nano:
  usd_per_mtok: {input: 0.05, output: 0.4, cache_read: 0.005}
  multipliers: {flex: 0.5}
  max_output_tokens: 128000
gpt-5-pro:
  usd_per_mtok: {input: 15, output: 120}
  max_output_tokens: 272000
gpt-5.1:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.1-chat-latest:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 16384
gpt-5.1-codex:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.1-codex-max:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.1-codex-mini:
  usd_per_mtok: {input: 0.25, output: 2, cache_read: 0.025}
  max_output_tokens: 128000
gpt-5.2:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.2-chat-latest:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 16384
gpt-5.2-codex:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.2-pro:
  usd_per_mtok: {input: 21, output: 168}
  max_output_tokens: 128000
gpt-5.3:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
gpt-5.3-chat-latest:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
  max_output_tokens: 16384
gpt-5.3-codex:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
  multipliers: {fast: 2, priority: 2}
  max_output_tokens: 128000
gpt-5.4:
  usd_per_mtok: {input: 2.5, output: 15, cache_read: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 5, output: 22.5, cache_read: 0.5}
  multipliers: {fast: 2, flex: 0.52, priority: 2}
  max_output_tokens: 128000
gpt-5.4-mini:
  usd_per_mtok: {input: 0.75, output: 4.5, cache_read: 0.075}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.4-nano:
  usd_per_mtok: {input: 0.2, output: 1.25, cache_read: 0.02}
  multipliers: {flex: 0.5}
  max_output_tokens: 128000
gpt-5.4-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
  multipliers: {flex: 0.5}
  max_output_tokens: 128000
gpt-5.5:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1}
  multipliers: {fast: 2.5, flex: 0.5, priority: 2.5}
  max_output_tokens: 128000
gpt-5.5-cyber:
  usd_per_mtok: {input: 12.5, output: 75, cache_read: 1.25}
gpt-5.5-cyber-preview:
  usd_per_mtok: {input: 12.5, output: 75, cache_read: 1.25}
gpt-5.5-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
  multipliers: {flex: 0.5}
  max_output_tokens: 128000
gpt-5.6:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1, cache_write: 12.5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.6-cyber:
  usd_per_mtok: {input: 12.5, output: 75, cache_read: 1.25, cache_write: 15.625}
  max_output_tokens: 128000
gpt-5.6-luna:
  usd_per_mtok: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.6-sol:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1, cache_write: 12.5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-5.6-terra:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6-astra:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 20, output: 75, cache_read: 2, cache_write: 25}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6-cyber:
  usd_per_mtok: {input: 20, output: 100, cache_read: 2, cache_write: 25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 40, output: 150, cache_read: 4, cache_write: 25}
  max_output_tokens: 128000
gpt-6-luna:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.2, output: 0.75, cache_read: 0.02, cache_write: 0.25}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6-rosalind:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 20, output: 75, cache_read: 2, cache_write: 25}
  max_output_tokens: 128000
gpt-6-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.4, cache_write: 5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6.1-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6.1-terra:
  usd_per_mtok: {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 2, output: 7.5, cache_read: 0.1, cache_write: 2.5}
  multipliers: {fast: 2, flex: 0.5, priority: 2}
  max_output_tokens: 128000
gpt-6.2-astra:
  usd_per_mtok: {input: 8, output: 40, cache_read: 0.4, cache_write: 10}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 16, output: 60, cache_read: 0.8, cache_write: 20}
  multipliers: {fast: 2, priority: 2, ultrafast: 3}
  max_output_tokens: 128000
gpt-6.2-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}
  multipliers: {fast: 2, priority: 2, ultrafast: 3}
  max_output_tokens: 128000
gpt-6.3-astra:
  usd_per_mtok: {input: 8, output: 40, cache_read: 0.4, cache_write: 10}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 16, output: 60, cache_read: 0.8, cache_write: 20}
  multipliers: {fast: 2, priority: 2}
  max_output_tokens: 128000
o3:
  usd_per_mtok: {input: 2, output: 8, cache_read: 0.5}
  multipliers: {fast: 1.75, flex: 0.5, priority: 1.75}
  max_output_tokens: 100000
o3-mini:
  usd_per_mtok: {input: 1.1, output: 4.4, cache_read: 0.55}
  max_output_tokens: 100000
o3-pro:
  usd_per_mtok: {input: 20, output: 80}
  max_output_tokens: 100000
o4-mini:
  usd_per_mtok: {input: 1.1, output: 4.4, cache_read: 0.275}
  multipliers: {fast: 1.819, flex: 0.502, priority: 1.819}
  max_output_tokens: 100000

# OpenRouter
anthropic/claude-fable-5:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
  max_output_tokens: 128000
anthropic/claude-fable-5.1:
  usd_per_mtok: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5}
  max_output_tokens: 128000
anthropic/claude-haiku-4.5:
  usd_per_mtok: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25}
  max_output_tokens: 64000
anthropic/claude-haiku-5.5:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2}
  long_context:
    above_tokens: 100000
    usd_per_mtok: {input: 0.5, output: 2.5, cache_read: 0.05, cache_write: 0.625, cache_write_1h: 1}
  max_output_tokens: 128000
anthropic/claude-opus-4:
  usd_per_mtok: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75}
anthropic/claude-opus-4.5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
  max_output_tokens: 64000
anthropic/claude-opus-4.6:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
  max_output_tokens: 128000
anthropic/claude-opus-4.6-fast:
  usd_per_mtok: {input: 30, output: 150, cache_read: 3, cache_write: 37.5}
anthropic/claude-opus-4.7:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
  max_output_tokens: 128000
anthropic/claude-opus-4.7-fast:
  usd_per_mtok: {input: 30, output: 150, cache_read: 3, cache_write: 37.5}
anthropic/claude-opus-4.8:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
  max_output_tokens: 128000
anthropic/claude-opus-4.8-fast:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
anthropic/claude-opus-5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
  max_output_tokens: 128000
anthropic/claude-opus-5-fast:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
anthropic/claude-opus-5.5:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
  max_output_tokens: 128000
anthropic/claude-opus-5.6:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8}
  max_output_tokens: 128000
anthropic/claude-sonnet-4:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
anthropic/claude-sonnet-4.5:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5}
  max_output_tokens: 64000
anthropic/claude-sonnet-4.6:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
  max_output_tokens: 128000
anthropic/claude-sonnet-5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
  max_output_tokens: 128000
anthropic/claude-sonnet-5.5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
  max_output_tokens: 128000
anthropic/claude-sonnet-5.6:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}
  max_output_tokens: 128000
deepseek/deepseek-v4-flash:
  usd_per_mtok: {input: 0.105, output: 0.21, cache_read: 0.021}
  max_output_tokens: 393216
deepseek/deepseek-v4-flash-0731:
  usd_per_mtok: {input: 0.14, output: 0.28, cache_read: 0.05}
deepseek/deepseek-v4-flash-vision-exp:
  usd_per_mtok: {input: 0.2156, output: 0.6468, cache_read: 0.00686}
  max_output_tokens: 393216
deepseek/deepseek-v4-pro:
  usd_per_mtok: {input: 1.416, output: 2.832, cache_read: 0.118}
  max_output_tokens: 393216
deepseek/deepseek-v4-pro-0813:
  usd_per_mtok: {input: 0.66, output: 1.98, cache_read: 0.022}
deepseek/deepseek-v4.1-flash:
  usd_per_mtok: {input: 0.21, output: 0.84, cache_read: 0.0042}
deepseek/deepseek-v4.1-flash-1017:
  usd_per_mtok: {input: 0.045, output: 0.25, cache_read: 0.0025}
deepseek/deepseek-v4.1-flash-1214:
  usd_per_mtok: {input: 0.15, output: 0.6, cache_read: 0.003}
google/gemini-3-flash-preview:
  usd_per_mtok: {input: 0.5, output: 3, cache_read: 0.05, cache_write: 0.08333333333333334}
  max_output_tokens: 65536
google/gemini-3.1-flash-lite:
  usd_per_mtok: {input: 0.25, output: 1.5, cache_read: 0.025, cache_write: 0.08333333333333334}
  max_output_tokens: 65536
google/gemini-3.1-pro-preview:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2, cache_write: 0.375}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4, cache_write: 0.375}
  max_output_tokens: 65536
google/gemini-3.5-flash:
  usd_per_mtok: {input: 1.5, output: 9, cache_read: 0.15, cache_write: 0.08333333333333334}
  max_output_tokens: 65536
google/gemini-3.5-flash-lite:
  usd_per_mtok: {input: 0.3, output: 2.5, cache_read: 0.03, cache_write: 0.0833333333333333}
  max_output_tokens: 65536
google/gemini-3.6-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075, cache_write: 0.0416666666666667}
  max_output_tokens: 65536
google/gemini-3.7-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075, cache_write: 0.0416666666666667}
  max_output_tokens: 65536
google/gemini-3.8-flash:
  usd_per_mtok: {input: 0.75, output: 3.75, cache_read: 0.075, cache_write: 0.041666666666666664}
  max_output_tokens: 65536
google/gemini-4-argon:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 0.1875}
  max_output_tokens: 1048576
google/gemini-4-neon:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.15, cache_write: 0.0833333333333333}
  max_output_tokens: 1048576
minimax/minimax-m2:
  usd_per_mtok: {input: 0.255, output: 1.02, cache_read: 0.03}
minimax/minimax-m2-her:
  usd_per_mtok: {input: 0.3, output: 1.2, cache_read: 0.03}
minimax/minimax-m2.1:
  usd_per_mtok: {input: 0.3, output: 1.2, cache_read: 0.03}
minimax/minimax-m2.5:
  usd_per_mtok: {input: 0.295, output: 1.2, cache_read: 0.06}
minimax/minimax-m2.7:
  usd_per_mtok: {input: 0.27, output: 1.08, cache_read: 0.054}
minimax/minimax-m3:
  usd_per_mtok: {input: 0.3, output: 1.2, cache_read: 0.06}
minimax/minimax-m3.1-flash:
  usd_per_mtok: {input: 0.15, output: 0.6, cache_read: 0.015}
minimax/minimax-m4:
  usd_per_mtok: {input: 0.8, output: 3.1, cache_read: 0.05}
moonshotai/kimi-k2:
  usd_per_mtok: {input: 0.57, output: 2.3}
moonshotai/kimi-k2-0905:
  usd_per_mtok: {input: 0.6, output: 2.5}
moonshotai/kimi-k2-thinking:
  usd_per_mtok: {input: 0.6, output: 2.5, cache_read: 0.15}
moonshotai/kimi-k2.5:
  usd_per_mtok: {input: 0.532, output: 3.325, cache_read: 0.209}
moonshotai/kimi-k2.6:
  usd_per_mtok: {input: 0.95, output: 4, cache_read: 0.16}
moonshotai/kimi-k2.7-code:
  usd_per_mtok: {input: 0.95, output: 4, cache_read: 0.19}
moonshotai/kimi-k3:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3}
moonshotai/kimi-k3.1-pro:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2}
openai/gpt-5.4:
  usd_per_mtok: {input: 2.5, output: 15, cache_read: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 5, output: 22.5, cache_read: 0.5}
  max_output_tokens: 128000
openai/gpt-5.4-mini:
  usd_per_mtok: {input: 0.75, output: 4.5, cache_read: 0.075}
  max_output_tokens: 128000
openai/gpt-5.4-nano:
  usd_per_mtok: {input: 0.2, output: 1.25, cache_read: 0.02}
  max_output_tokens: 128000
openai/gpt-5.4-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
  max_output_tokens: 128000
openai/gpt-5.5:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1}
  max_output_tokens: 128000
openai/gpt-5.5-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
  max_output_tokens: 128000
openai/gpt-5.6-luna:
  usd_per_mtok: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}
  max_output_tokens: 128000
openai/gpt-5.6-luna-pro:
  usd_per_mtok: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}
openai/gpt-5.6-sol:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1, cache_write: 12.5}
  max_output_tokens: 128000
openai/gpt-5.6-sol-pro:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5, cache_write: 6.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1, cache_write: 12.5}
openai/gpt-5.6-terra:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}
  max_output_tokens: 128000
openai/gpt-5.6-terra-pro:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}
openai/gpt-6-astra:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 20, output: 75, cache_read: 2, cache_write: 25}
  max_output_tokens: 128000
openai/gpt-6-luna:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.2, output: 0.75, cache_read: 0.02, cache_write: 0.25}
  max_output_tokens: 128000
openai/gpt-6-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.4, cache_write: 5}
  max_output_tokens: 128000
openai/gpt-6.1-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}
  max_output_tokens: 128000
openai/gpt-6.1-terra:
  usd_per_mtok: {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 2, output: 7.5, cache_read: 0.1, cache_write: 2.5}
  max_output_tokens: 128000
openai/gpt-6.3-astra:
  usd_per_mtok: {input: 8, output: 40, cache_read: 0.4, cache_write: 10}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 16, output: 60, cache_read: 0.8, cache_write: 20}
  max_output_tokens: 128000
qwen/qwen3-coder:
  usd_per_mtok: {input: 0.3, output: 1, cache_read: 0.1}
qwen/qwen3-coder-30b-a3b-instruct:
  usd_per_mtok: {input: 0.07, output: 0.28}
qwen/qwen3-coder-flash:
  usd_per_mtok: {input: 0.195, output: 0.975, cache_read: 0.039, cache_write: 0.24375}
  long_context:
    above_tokens: 32000
    usd_per_mtok: {input: 0.52, output: 2.6, cache_read: 0.104, cache_write: 0.65}
qwen/qwen3-coder-next:
  usd_per_mtok: {input: 0.12, output: 0.8, cache_read: 0.07}
qwen/qwen3-coder-plus:
  usd_per_mtok: {input: 0.65, output: 3.25, cache_read: 0.13, cache_write: 0.8125}
qwen/qwen3.6-27b:
  usd_per_mtok: {input: 0.45, output: 2.7, cache_read: 0.025}
qwen/qwen3.6-35b-a3b:
  usd_per_mtok: {input: 0.1, output: 0.95}
qwen/qwen3.6-flash:
  usd_per_mtok: {input: 0.1875, output: 1.125, cache_write: 0.234375}
  long_context:
    above_tokens: 256000
    usd_per_mtok: {input: 0.75, output: 3, cache_write: 0.9375}
qwen/qwen3.6-max-preview:
  usd_per_mtok: {input: 1.04, output: 6.24, cache_write: 1.3}
qwen/qwen3.6-plus:
  usd_per_mtok: {input: 0.325, output: 1.95, cache_write: 0.40625}
  long_context:
    above_tokens: 256000
    usd_per_mtok: {input: 1.3, output: 3.9, cache_write: 1.625}
qwen/qwen3.7-flash:
  usd_per_mtok: {input: 0.03, output: 0.13, cache_read: 0.006, cache_write: 0.038}
  long_context:
    above_tokens: 32000
    usd_per_mtok: {input: 0.2, output: 0.8, cache_read: 0.04, cache_write: 0.25}
qwen/qwen3.7-max:
  usd_per_mtok: {input: 1.475, output: 4.425, cache_read: 0.295, cache_write: 1.84375}
qwen/qwen3.7-plus:
  usd_per_mtok: {input: 0.32, output: 1.28, cache_read: 0.064, cache_write: 0.4}
  long_context:
    above_tokens: 256000
    usd_per_mtok: {input: 0.96, output: 3.84, cache_read: 0.192, cache_write: 1.2}
qwen/qwen3.8-2.4t-a95b:
  usd_per_mtok: {input: 2, output: 6, cache_read: 0.25, cache_write: 2.5}
qwen/qwen3.8-27b:
  usd_per_mtok: {input: 0.425, output: 2.55, cache_read: 0.085, cache_write: 0.53125}
qwen/qwen3.8-flash:
  usd_per_mtok: {input: 0.15, output: 0.47, cache_read: 0.016}
qwen/qwen3.8-max-0902:
  usd_per_mtok: {input: 2, output: 6, cache_read: 0.25}
qwen/qwen3.8-max-prime:
  usd_per_mtok: {input: 4, output: 12, cache_read: 0.5}
qwen/qwen3.8-omni-flash:
  usd_per_mtok: {input: 0.15, output: 0.47, cache_read: 0.016}
x-ai/grok-4-fast:
  usd_per_mtok: {input: 0.2, output: 0.5, cache_read: 0.05}
  long_context:
    above_tokens: 128000
    usd_per_mtok: {input: 0.4, output: 1, cache_read: 0.05}
x-ai/grok-4.20:
  usd_per_mtok: {input: 1.25, output: 2.5, cache_read: 0.2}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 2.5, output: 5, cache_read: 0.4}
x-ai/grok-4.3:
  usd_per_mtok: {input: 1.25, output: 2.5, cache_read: 0.2}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 2.5, output: 5, cache_read: 0.4}
x-ai/grok-4.5:
  usd_per_mtok: {input: 2, output: 6, cache_read: 0.3}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 4, output: 12, cache_read: 0.6}
x-ai/grok-4.6:
  usd_per_mtok: {input: 2, output: 6, cache_read: 0.5}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 4, output: 12, cache_read: 1}
x-ai/grok-4.7:
  usd_per_mtok: {input: 2, output: 6, cache_read: 0.5}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 4, output: 12, cache_read: 1}
z-ai/glm-5:
  usd_per_mtok: {input: 1, output: 3.2, cache_read: 0.2}
z-ai/glm-5-turbo:
  usd_per_mtok: {input: 1.2, output: 4, cache_read: 0.24}
z-ai/glm-5.1:
  usd_per_mtok: {input: 1.4, output: 4.4, cache_read: 0.26}
z-ai/glm-5.2:
  usd_per_mtok: {input: 1.4, output: 4.4, cache_read: 0.26}
z-ai/glm-5.3:
  usd_per_mtok: {input: 1.4, output: 4.4, cache_read: 0.26}
z-ai/glm-5.3-flash:
  usd_per_mtok: {input: 0.15, output: 0.5, cache_read: 0.03}
z-ai/glm-5.3-flashx:
  usd_per_mtok: {input: 0.37, output: 1.25, cache_read: 0.075}
z-ai/glm-5.3-flashx-legal:
  usd_per_mtok: {input: 0.37, output: 1.25, cache_read: 0.075}
z-ai/glm-5.3-prime:
  usd_per_mtok: {input: 2.8, output: 8.8, cache_read: 0.56}
z-ai/glm-5.4:
  usd_per_mtok: {input: 1.4, output: 4.4, cache_read: 0.26}
z-ai/glm-5v-turbo:
  usd_per_mtok: {input: 1.2, output: 4, cache_read: 0.24}
