package dev.slipway.model.event;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A CloudEvent 1.0 in its JSON form.
 *
 * @param sequence a decimal number; the CloudEvents extension of that name is text
 * @param correlationid on a reply, the id of the event that it answers
 * @param traceparent the span that wrote it, where tracing is on
 */
@RecordBuilder
public record CloudEvent(
    String specversion,
    String id,
    String source,
    String type,
    @Nullable String subject,
    @Nullable Instant time,
    @Nullable String sequence,
    @Nullable String correlationid,
    @Nullable String traceparent,
    @Nullable String datacontenttype,
    JsonNode data)
    implements CloudEventBuilder.With {
  public static final String SPEC_VERSION = "1.0";
  public static final String CONTENT_TYPE = "application/cloudevents+json";

  public static CloudEvent of(
      String source, String type, @Nullable String subject, long sequence, Object data) {
    return new CloudEvent(
        SPEC_VERSION,
        UUID.randomUUID().toString(),
        source,
        type,
        subject,
        Instant.now().truncatedTo(ChronoUnit.MILLIS),
        Long.toString(sequence),
        null,
        null,
        "application/json",
        Json.tree(data));
  }

  /** The data of an event of the expected type. */
  public <T> T dataAs(String expectedType, Class<T> dataType) {
    if (!expectedType.equals(type) || data == null || !data.isObject()) {
      throw new IllegalArgumentException("not a " + expectedType + " event with data");
    }
    return Json.read(data, dataType);
  }
}
