package dev.slipway.gateway.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kafka.DeadLetters;
import dev.slipway.common.trace.TraceParent;
import dev.slipway.model.Digests;
import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads a structured CloudEvent, a binary one, or bare resources as JSON or YAML. */
final class SubmissionParser {
  private static final List<String> TYPES =
      List.of(EventTypes.SPEC_APPLY, EventTypes.SPEC_DELETE, EventTypes.SPEC_ACTION);
  private static final Pattern SEQUENCE = Pattern.compile("0*\\d{1,18}");
  private static final int LONGEST_ATTRIBUTE = 1024;

  private static final Set<String> ATTRIBUTES =
      Set.of("specversion", "id", "source", "type", "sequence", TraceParent.NAME);
  private static final JsonFactory SKIMMING =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(100_000).build())
          .build();

  private SubmissionParser() {}

  /** Throws {@link MalformedRecord} for a record in none of these forms. */
  static Submission read(ConsumerRecord<?, byte[]> record, InputLimits limits) {
    if (record.value() == null) {
      throw new MalformedRecord(
          "the value is null, which deletes nothing; send a " + EventTypes.SPEC_DELETE + " event");
    }
    if (header(record, "ce_specversion") != null) {
      return event(
          record,
          name -> header(record, "ce_" + name),
          () -> Documents.read(record.value(), limits));
    }
    List<Document> documents;
    try {
      documents = Documents.read(record.value(), limits);
    } catch (UnreadableText e) {
      Map<String, String> attributes = e.isPastLimit() ? attributesIn(record.value()) : Map.of();
      if (!attributes.containsKey("specversion")) {
        throw new MalformedRecord(describe(e));
      }
      return event(
          record,
          attributes::get,
          () -> {
            throw e;
          });
    }
    if (documents.size() == 1 && documents.get(0).content().has("specversion")) {
      Document event = documents.get(0);
      return event(
          record,
          name -> event.content().hasNonNull(name) ? event.content().get(name).asText() : null,
          () -> data(event, limits));
    }
    List<Document> resources = Validation.flatten(documents);
    if (resources.stream()
        .noneMatch(
            document -> document.content().has("kind") || document.content().has("apiVersion"))) {
      throw new MalformedRecord("neither a CloudEvent nor a resource");
    }
    // A recreated topic reuses its offsets, so the position alone does not identify a record.
    String id = DeadLetters.position(record);
    String identity = Digests.of(List.of(id, record.timestamp(), Digests.sha256(record.value())));
    return new Submission(
        record.topic(),
        id,
        identity,
        EventTypes.SPEC_APPLY,
        null,
        header(record, TraceParent.NAME),
        resources,
        null);
  }

  private static Submission event(
      ConsumerRecord<?, ?> record,
      Function<String, @Nullable String> attributes,
      Supplier<List<Document>> data) {
    if (!CloudEvent.SPEC_VERSION.equals(attributes.apply("specversion"))) {
      throw new MalformedRecord("the event's specversion is not " + CloudEvent.SPEC_VERSION);
    }
    String id = required(attributes, "id");
    String source = required(attributes, "source");
    String type = required(attributes, "type");
    if (!TYPES.contains(type)) {
      throw new MalformedRecord("the event's type is none of " + String.join(", ", TYPES));
    }
    String sequence = attributes.apply("sequence");
    if (sequence != null && !SEQUENCE.matcher(sequence).matches()) {
      throw new MalformedRecord("the event's sequence is not a whole number of at most 18 digits");
    }
    String traceparent = attributes.apply(TraceParent.NAME);
    List<Document> documents = List.of();
    Problem unreadable = null;
    try {
      documents = Validation.flatten(data.get());
    } catch (UnreadableText e) {
      unreadable =
          e.isPastLimit()
              ? Problem.of(413, "Content Too Large", describe(e))
              : Problem.of(400, "Bad Request", describe(e));
    }
    return new Submission(
        source,
        id,
        Digests.of(List.of(record.topic(), source, id)),
        type,
        sequence == null ? null : Long.valueOf(sequence),
        traceparent == null ? header(record, TraceParent.NAME) : traceparent,
        documents,
        unreadable);
  }

  private static List<Document> data(Document event, InputLimits limits) {
    JsonNode data = event.content().path("data");
    if (event.content().has("data_base64")) {
      try {
        return Documents.read(
            Base64.getDecoder().decode(event.content().get("data_base64").asText()), limits);
      } catch (IllegalArgumentException e) {
        throw new MalformedRecord("the event's data_base64 is not base64");
      }
    }
    if (data.isTextual()) {
      return Documents.read(data.asText().getBytes(UTF_8), limits);
    }
    return data.isContainerNode() ? List.of(event.at("/data")) : List.of();
  }

  /** Reads only the attributes of a JSON event that exceeds a limit, so that it can get a reply. */
  private static Map<String, String> attributesIn(byte[] json) {
    Map<String, String> attributes = new HashMap<>();
    try (JsonParser parser = SKIMMING.createParser(json)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          if (parser.nextToken().isScalarValue()
              && parser.getTextLength() <= LONGEST_ATTRIBUTE
              && ATTRIBUTES.contains(name)) {
            attributes.put(name, parser.getText());
          }
          parser.skipChildren();
        }
      }
    } catch (IOException e) {
      // The attributes that were read before the error may be enough.
    }
    return attributes;
  }

  private static String describe(UnreadableText fault) {
    return fault.withoutQuotes() + (fault.line() > 0 ? ", at line " + fault.line() : "");
  }

  private static String required(Function<String, @Nullable String> attributes, String name) {
    String value = attributes.apply(name);
    if (value == null || value.isEmpty() || value.length() > LONGEST_ATTRIBUTE) {
      throw new MalformedRecord(
          "the event's "
              + name
              + " is missing, or longer than "
              + LONGEST_ATTRIBUTE
              + " characters");
    }
    return value;
  }

  private static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
