package dev.conclave.gateway.policy;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.util.PatternMatchUtils;

/**
 * The features of the model APIs that are known to make no provider search, fetch or connect, and those that the
 * operator accepts beside them. The lists follow the SDKs of Anthropic, OpenAI, OpenRouter and Google, and what agent
 * CLIs send. Gemini takes each name in two spellings, so all are listed in snake case.
 *
 * @param accepted names and globs, from {@code providers.NAME.accept}
 */
public record FeatureAllowlist(Map<Kind, List<String>> accepted) {
    /** What a name is the name of. */
    public enum Kind {
        FIELD,
        BLOCK,
        TOOL,
        BETA,
        MODEL;

        /** Its key under {@code accept}. */
        public String key() {
            return this + "s";
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Fields of a request that only tune the reply, whatever they hold. */
    static final Set<String> SETTINGS = words("""
            model max_tokens max_completion_tokens max_output_tokens max_tool_calls n stream stream_options stop
            stop_sequences temperature top_p top_k top_a min_p seed frequency_penalty presence_penalty repetition_penalty
            logit_bias logprobs top_logprobs thinking reasoning reasoning_effort include_reasoning verbosity text include
            response_format output_config output_format modalities audio image image_config prediction moderation
            tool_choice function_call functions parallel_tool_calls truncation context_management compaction context_hint
            cache_control prompt_cache_key prompt_cache_options prompt_cache_retention diagnostics store
            previous_response_id conversation thread resumption fallback_credit_token server_timeout_minutes safeguards
            service_tier speed inference_geo access_programs metadata client_metadata user safety_identifier session_id
            provider route transforms usage
            generation_config safety_settings tool_config labels continuation_token
            enable_thinking thinking_budget preserve_thinking reasoning_split reasoning_format chat_template_kwargs
            vl_high_resolution_images min_tokens best_of n_predict ignore_eos stop_token_ids skip_special_tokens
            add_generation_prompt continue_final_message structured_outputs guided_json guided_regex guided_choice
            guided_grammar grammar json_schema repeat_penalty repeat_last_n typical_p cache_prompt timings_per_token
            keep_alive think options random_seed safe_prompt""");

    /** Fields of a request that hold the conversation. */
    static final Set<String> CONVERSATION =
            words("messages input contents system system_instruction instructions fallbacks");

    /** The types of the blocks and items of a conversation. */
    static final Set<String> BLOCKS = words("""
            text image document search_result thinking redacted_thinking tool_use tool_result base64 content compaction
            server_tool_use tool_search_tool_result tool_search_tool_search_result tool_search_tool_result_error
            tool_reference tool_addition tool_removal tool_definition browser_state fallback
            image_url video_url audio_url input_audio file refusal function custom
            message input_text output_text input_image input_file reasoning reasoning_text summary_text item_reference
            function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
            local_shell_call_output shell_call shell_call_output apply_patch_call apply_patch_call_output computer_call
            computer_call_output computer_screenshot tool_search_call tool_search_output additional_tools clock_call
            clock_call_output configuration_update reasoning_deadline current_time_reminder compaction_trigger
            compaction_summary context_compaction agent_message encrypted_content web_search_call local""");

    /** Fields within a conversation that hold further blocks. */
    static final Set<String> CONTAINERS = words("""
            content output parts source file images input_audio tool tool_calls tool_changes tool_references environment
            inline_data function_response""");

    /** Fields within a conversation that hold words, marks or a tool's own data. No provider acts on what is in them. */
    static final Set<String> LEAVES = words("""
            type role id name text title context status index phase prefix partial channel refusal annotations citations
            logprobs cache_control prompt_cache_breakpoint clear_at output_config transformations media_type mime_type
            detail format filename display_name media_resolution video_metadata part_metadata
            thinking signature thought thought_signature summary encrypted_content reasoning reasoning_content
            reasoning_details reasoning_text reasoning_opaque thinking_blocks extra_content provider_specific_fields
            input arguments parsed parsed_arguments parsed_output function function_call custom response namespace caller
            async call_id tool_use_id tool_call_id tool_name toolset_name is_error error_code error_message execution
            action actions operation stdout stderr outcome max_output_length pending_safety_checks
            acknowledged_safety_checks scheduling will_continue tabs state_changes from to trigger author recipient agent
            created_by max_tokens speed internal_chat_message_metadata_passthrough""");

    /** The fields of a tool that the agent runs itself. */
    static final Set<String> TOOL_FIELDS = words("""
            type name description input_schema input_examples parameters output_schema strict format function custom
            function_declarations cache_control defer_loading eager_input_streaming allowed_callers async execution
            environment configs max_characters enable_zoom display_width display_height display_width_px
            display_height_px display_number""");

    private static final Pattern TOOL = Pattern.compile(
            "custom|function|namespace|local_shell|apply_patch|computer|computer_use_preview|tool_search|clock"
                    + "|(bash|text_editor|computer|(computer|browser)_toolset|memory|wait|tool_search_tool_(regex|bm25))"
                    + "_[0-9]{8}");

    /** Without their dates: what a later revision adds to a request must pass the other lists. */
    private static final Set<String> BETAS = words("""
            claude-code prompt-caching prompt-caching-scope prompt-caching-evict extended-cache-ttl cache-diagnosis pdfs
            token-counting token-efficient-tools fine-grained-tool-streaming advanced-tool-use tool-search-tool
            tool-examples tool-provenance tool-call-token inline-tools computer-use structured-outputs search-results
            interleaved-thinking adaptive-thinking redact-thinking dev-full-thinking thinking-token-count
            thinking-display-updates thinking-display-titles thinking-binding-controls thinking-resumption effort
            task-budgets per-turn-control fast-mode output-128k output-300k context-1m context-management context-hint
            compact model-context-window-exceeded mid-conversation-system mid-conversation-system-clear-at
            mid-conversation-tool-changes mid-conversation-output-config server-side-fallback fallback-credit
            message-threads resumption timing request-tags afk-mode auto-mode-classifier claude-code-side-query
            dangerous-tool-use dangerous-tool-use-classifier-tool-calls responses""");

    private static final Pattern REVISION = Pattern.compile("(-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}|=.*)$");

    /**
     * Models have no closed list, since anyone can name one. These search by themselves, or stand for a choice of model
     * and tools that the gateway cannot see, as OpenRouter's own names and its presets do.
     */
    private static final Pattern REACHING_MODEL =
            Pattern.compile("(?i):online|-search($|[-:])|deep-?research|\\bsonar\\b"
                    + "|^~?(openrouter|perplexity)/|@preset|(^|/)compound($|[-:])|^(auto|fusion)($|:)|multi-agent");

    boolean accepts(Kind kind, String name) {
        return accepted.getOrDefault(kind, List.of()).stream()
                .anyMatch(glob -> PatternMatchUtils.simpleMatch(glob, name));
    }

    static boolean isHarmlessTool(String type) {
        return TOOL.matcher(type).matches();
    }

    static boolean isHarmlessBeta(String beta) {
        return BETAS.contains(REVISION.matcher(beta).replaceFirst(""));
    }

    static boolean reachesOut(String model) {
        return REACHING_MODEL.matcher(model).find();
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+"));
    }
}
