package dev.slipway.cli.jsonpath;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.failure.CommandFailure;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of a path, or a whole one. It leads from the values so far to the next. */
interface JsonPathStep {
  List<JsonNode> select(List<JsonNode> values);

  default List<JsonNode> from(JsonNode value) {
    return select(List.of(value));
  }

  default JsonPathStep then(JsonPathStep next) {
    return values -> next.select(select(values));
  }

  static JsonPathStep field(String name) {
    return each(value -> Stream.ofNullable(value.get(name)));
  }

  static JsonPathStep wildcard() {
    return each(JsonNode::valueStream);
  }

  static JsonPathStep constant(JsonNode constant) {
    return each(value -> Stream.of(constant));
  }

  /** Every list and object at or below the values. */
  static JsonPathStep descent() {
    return each(JsonPathStep::containersIn);
  }

  static JsonPathStep union(List<JsonPathStep> choices) {
    return values -> choices.stream().flatMap(choice -> choice.select(values).stream()).toList();
  }

  /** A negative index counts from the end, here and in a slice. */
  static JsonPathStep index(int index) {
    return ofLists(
        list -> {
          JsonNode item = list.get(index < 0 ? index + list.size() : index);
          if (item == null) {
            throw outOfBounds("the index " + index, list);
          }
          return Stream.of(item);
        });
  }

  static JsonPathStep slice(int start, @Nullable Integer end, int stride) {
    return ofLists(
        list -> {
          int from = start < 0 ? start + list.size() : start;
          int to = end == null ? list.size() : end < 0 ? end + list.size() : end;
          if (from != to && (from < 0 || to > list.size() || from > to)) {
            throw outOfBounds("the slice " + start + ":" + (end == null ? "" : end), list);
          }
          return IntStream.range(from, to)
              .filter(i -> (i - from) % stride == 0)
              .mapToObj(list::get);
        });
  }

  static JsonPathStep having(JsonPathStep path) {
    return ofLists(list -> list.valueStream().filter(item -> !path.from(item).isEmpty()));
  }

  static JsonPathStep comparing(JsonPathStep left, IntPredicate order, JsonPathStep right) {
    return ofLists(
        list ->
            list.valueStream()
                .filter(
                    item -> {
                      List<JsonNode> one = left.from(item);
                      List<JsonNode> other = right.from(item);
                      if (one.size() > 1 || other.size() > 1) {
                        throw fault("a filter compares single values, and one side has several");
                      }
                      return !one.isEmpty()
                          && !other.isEmpty()
                          && order.test(compare(one.get(0), other.get(0)));
                    }));
  }

  private static int compare(JsonNode one, JsonNode other) {
    if (one.getNodeType() != other.getNodeType() || one.isContainerNode()) {
      throw fault("a filter cannot compare the " + typeOf(one) + " with the " + typeOf(other));
    }
    return one.isNumber()
        ? one.decimalValue().compareTo(other.decimalValue())
        : one.asText().compareTo(other.asText());
  }

  private static Stream<JsonNode> containersIn(JsonNode value) {
    return value.isEmpty()
        ? Stream.empty()
        : Stream.concat(Stream.of(value), value.valueStream().flatMap(JsonPathStep::containersIn));
  }

  private static JsonPathStep each(Function<JsonNode, Stream<JsonNode>> step) {
    return values -> values.stream().flatMap(step).toList();
  }

  private static JsonPathStep ofLists(Function<JsonNode, Stream<JsonNode>> step) {
    return each(
        value -> {
          if (!value.isArray() && !value.isNull()) {
            throw fault(
                "an index or a filter needs a list, and is applied to this " + typeOf(value));
          }
          return value.isNull() ? Stream.empty() : step.apply(value);
        });
  }

  private static String typeOf(JsonNode value) {
    return value.getNodeType().name().toLowerCase(Locale.ROOT);
  }

  private static CommandFailure outOfBounds(String what, JsonNode list) {
    return fault(what + " is out of bounds in a list of " + list.size());
  }

  private static CommandFailure fault(String why) {
    return new CommandFailure("jsonpath: " + why);
  }
}
