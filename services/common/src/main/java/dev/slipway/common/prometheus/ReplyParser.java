package dev.slipway.common.prometheus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.QueryResult.Failed;
import dev.slipway.common.prometheus.Series.Sample;
import dev.slipway.model.Excerpts;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a reply. Of a server that is not a Prometheus, it repeats nothing but the status code. */
final class ReplyParser {
  /** The length is bounded as the reply arrives. */
  private static final InputLimits LIMITS =
      new InputLimits(Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE, 100, 1_000_000);

  private static final int LONGEST_QUOTE = 300;

  /** As Go prints a float. Java would also read {@code 5d} and {@code 0x1p3}. */
  private static final Pattern NUMBER =
      Pattern.compile("NaN|[-+]?(Inf|\\d++(\\.\\d++)?([eE][-+]?\\d++)?)");

  private ReplyParser() {}

  static QueryResult read(String url, int code, byte[] body) {
    String answered = "Prometheus at " + url + " answered " + code;
    if (code == 401 || code == 403) {
      return new Failed(Cause.DENIED, answered);
    }
    try {
      JsonNode reply =
          Documents.readJson(body, LIMITS).stream()
              .findFirst()
              .map(Document::content)
              .orElseGet(Json::object);
      if (reply.has("errorType")) {
        return new Failed(
            cause(reply.path("errorType").asText()),
            "Prometheus says: " + quote(reply.path("error")));
      }
      if (code == 200 && reply.path("status").asText().equals("success")) {
        // A store that is away is only a warning, and its errors would go uncounted.
        for (JsonNode warning : reply.path("warnings")) {
          if (!warning.asText().startsWith("PromQL ")) {
            return new Failed(Cause.PARTIAL, "Prometheus warns: " + quote(warning));
          }
        }
        // VictoriaMetrics says the same with no warning.
        if (reply.path("isPartial").asBoolean()) {
          return new Failed(Cause.PARTIAL, "Prometheus marks the result as partial");
        }
        return data(reply.path("data"));
      }
    } catch (UnreadableText e) {
      return e.isPastLimit() && code == 200
          ? new Failed(Cause.TOO_LARGE, "the reply is too much: " + e.getMessage())
          : foreign(code, answered);
    } catch (IllegalArgumentException e) {
      return foreign(code, answered);
    }
    return foreign(code, answered);
  }

  private static Failed foreign(int code, String answered) {
    return code >= 500 || code == 429
        ? new Failed(Cause.SERVER_ERROR, answered)
        : new Failed(Cause.BAD_REPLY, answered + ", but not with a query's result");
  }

  private static Cause cause(String errorType) {
    return switch (errorType) {
      case "bad_data", "execution" -> Cause.BAD_QUERY;
      case "timeout", "canceled" -> Cause.TIMEOUT;
      default -> Cause.SERVER_ERROR;
    };
  }

  private static QueryResult data(JsonNode data) {
    JsonNode result = data.path("result");
    String type = data.path("resultType").asText();
    if (type.equals("scalar")) {
      return new QueryResult.Data(List.of(new Series(Map.of(), List.of(sample(result)))));
    }
    if (!type.equals("vector") && !type.equals("matrix")) {
      return new Failed(Cause.BAD_QUERY, "the query does not give numbers");
    }
    // Some stores that speak this API give null for no series.
    if (!result.isArray() && !result.isNull()) {
      throw new IllegalArgumentException("no list of series");
    }
    List<Series> all = new ArrayList<>();
    for (JsonNode series : result) {
      Map<String, String> labels = new HashMap<>();
      series
          .path("metric")
          .properties()
          .forEach(label -> labels.put(label.getKey(), label.getValue().asText()));
      List<Sample> samples = new ArrayList<>();
      series.path("values").forEach(pair -> samples.add(sample(pair)));
      if (series.has("value")) {
        samples.add(sample(series.path("value")));
      }
      if (samples.isEmpty()) {
        return new Failed(Cause.BAD_QUERY, "the query gives histograms, not numbers");
      }
      all.add(new Series(Map.copyOf(labels), List.copyOf(samples)));
    }
    return new QueryResult.Data(List.copyOf(all));
  }

  private static Sample sample(JsonNode pair) {
    if (!pair.path(0).isNumber() || !NUMBER.matcher(pair.path(1).asText()).matches()) {
      throw new IllegalArgumentException("no sample");
    }
    return new Sample(
        Instant.ofEpochMilli(Math.round(pair.path(0).asDouble() * 1000)),
        Double.parseDouble(pair.path(1).asText().replace("Inf", "Infinity")));
  }

  private static String quote(JsonNode text) {
    String line = text.asText().lines().findFirst().orElse("");
    return Excerpts.text(line, LONGEST_QUOTE);
  }
}
