package dev.conclave.kit.blobs;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.LargeValue;
import java.io.IOException;
import java.io.Reader;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.jsontype.TypeSerializer;

/** A large value in a JSON tree. It goes from the blob store to the output when the tree is written, a piece at a time. */
final class StreamedValue extends JacksonSerializable.Base {
    private static final int PIECE_CHARACTERS = 4096;

    private final LargeValues values;
    private final LargeValue value;
    private final boolean holdsJson;

    StreamedValue(LargeValues values, LargeValue value, boolean holdsJson) {
        this.values = values;
        this.value = value;
        this.holdsJson = holdsJson;
    }

    @Override
    public void serialize(JsonGenerator out, SerializationContext context) {
        boolean asJson = holdsJson && isOneJsonValue();
        try (Reader text = values.open(value)) {
            if (asJson) {
                copy(text, out);
            } else {
                out.writeString(text, -1);
            }
        } catch (IOException e) {
            throw JacksonIOException.construct(e);
        }
    }

    @Override
    public void serializeWithType(JsonGenerator out, SerializationContext context, TypeSerializer types) {
        serialize(out, context);
    }

    /** Anything else, copied as it is, would break the document around it or add fields to it. */
    private boolean isOneJsonValue() {
        try (JsonParser parser = Json.MAPPER.createParser(values.open(value))) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (StreamReadException | StreamConstraintsException _) {
            return false;
        }
    }

    /** Not token by token, since one string in it may be as large as the whole. */
    private static void copy(Reader json, JsonGenerator out) throws IOException {
        out.writeRawValue("");
        char[] piece = new char[PIECE_CHARACTERS + 1];
        for (int length; (length = json.read(piece, 0, PIECE_CHARACTERS)) > 0; ) {
            if (Character.isHighSurrogate(piece[length - 1])) {
                piece[length++] = (char) json.read();
            }
            out.writeRaw(piece, 0, length);
        }
    }
}
