# List prices in US dollars for a million tokens, in the form of the configuration's models section.

# As Claude Code 2.1.358 charges them, read on 2026-12-25.
claude-opus-5-6:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8}
claude-sonnet-5-6:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}

# From Pydantic's genai-prices 0.1.13, published on 2026-10-15.
claude-fable-5:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20}
claude-fable-5-1:
  usd_per_mtok: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, cache_write_1h: 20}
claude-haiku-4-5:
  usd_per_mtok: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, cache_write_1h: 2}
claude-haiku-5-5:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2}
  long_context:
    above_tokens: 100000
    usd_per_mtok: {input: 0.5, output: 2.5, cache_read: 0.05, cache_write: 0.625, cache_write_1h: 1}
claude-opus-4-1:
  usd_per_mtok: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, cache_write_1h: 30}
claude-opus-4-5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
claude-opus-4-6:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
claude-opus-4-7:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
claude-opus-4-8:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
claude-opus-5:
  usd_per_mtok: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, cache_write_1h: 10}
claude-opus-5-5:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8}
claude-sonnet-4-5:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
  long_context:
    above_tokens: 200000
    usd_per_mtok: {input: 6, output: 22.5, cache_read: 0.6, cache_write: 7.5, cache_write_1h: 12}
claude-sonnet-4-6:
  usd_per_mtok: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6}
claude-sonnet-5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, cache_write_1h: 4}
claude-sonnet-5-5:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4}
gpt-4.1:
  usd_per_mtok: {input: 2, output: 8, cache_read: 0.5}
gpt-4.1-mini:
  usd_per_mtok: {input: 0.4, output: 1.6, cache_read: 0.1}
gpt-4.1-nano:
  usd_per_mtok: {input: 0.1, output: 0.4, cache_read: 0.025}
gpt-4o:
  usd_per_mtok: {input: 2.5, output: 10, cache_read: 1.25}
gpt-4o-mini:
  usd_per_mtok: {input: 0.15, output: 0.6, cache_read: 0.075}
gpt-5:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
gpt-5-mini:
  usd_per_mtok: {input: 0.25, output: 2, cache_read: 0.025}
gpt-5-nano:
  usd_per_mtok: {input: 0.05, output: 0.4, cache_read: 0.005}
gpt-5-pro:
  usd_per_mtok: {input: 15, output: 120}
gpt-5.1:
  usd_per_mtok: {input: 1.25, output: 10, cache_read: 0.125}
gpt-5.1-codex-mini:
  usd_per_mtok: {input: 0.25, output: 2, cache_read: 0.025}
gpt-5.2:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
gpt-5.2-pro:
  usd_per_mtok: {input: 21, output: 168}
gpt-5.3:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
gpt-5.3-codex:
  usd_per_mtok: {input: 1.75, output: 14, cache_read: 0.175}
gpt-5.4:
  usd_per_mtok: {input: 2.5, output: 15, cache_read: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 5, output: 22.5, cache_read: 0.5}
gpt-5.4-mini:
  usd_per_mtok: {input: 0.75, output: 4.5, cache_read: 0.075}
gpt-5.4-nano:
  usd_per_mtok: {input: 0.2, output: 1.25, cache_read: 0.02}
gpt-5.4-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
gpt-5.5:
  usd_per_mtok: {input: 5, output: 30, cache_read: 0.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 10, output: 45, cache_read: 1}
gpt-5.5-pro:
  usd_per_mtok: {input: 30, output: 180}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 60, output: 270}
gpt-5.6-luna:
  usd_per_mtok: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}
gpt-5.6-sol:
  usd_per_mtok: {input: 4, output: 20, cache_read: 0.4, cache_write: 5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 8, output: 30, cache_read: 0.8, cache_write: 10}
gpt-5.6-terra:
  usd_per_mtok: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}
gpt-6-astra:
  usd_per_mtok: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 20, output: 75, cache_read: 2, cache_write: 25}
gpt-6-luna:
  usd_per_mtok: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 0.2, output: 0.75, cache_read: 0.02, cache_write: 0.25}
gpt-6-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.4, cache_write: 5}
gpt-6.1-sol:
  usd_per_mtok: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
  long_context:
    above_tokens: 272000
    usd_per_mtok: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}
o3:
  usd_per_mtok: {input: 2, output: 8, cache_read: 0.5}
o4-mini:
  usd_per_mtok: {input: 1.1, output: 4.4, cache_read: 0.275}
