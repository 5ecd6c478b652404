package dev.slipway.model.kinds.host;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.List;
import java.util.Map;

/**
 * A rule on one label, as in a Kubernetes label selector.
 *
 * @param key the label's key
 * @param values for {@code In} and {@code NotIn} only
 */
public record LabelRequirement(String key, Operator operator, List<String> values) {
  /** How the label is tested. Whatever lacks the label meets {@code NotIn}. */
  public enum Operator {
    IN("In"),
    NOT_IN("NotIn"),
    EXISTS("Exists"),
    DOES_NOT_EXIST("DoesNotExist");

    private final String wireName;

    Operator(String wireName) {
      this.wireName = wireName;
    }

    @JsonValue
    public String wireName() {
      return wireName;
    }
  }

  public boolean isMetBy(Map<String, String> labels) {
    String value = labels.get(key);
    return switch (operator) {
      case IN -> value != null && values.contains(value);
      case NOT_IN -> value == null || !values.contains(value);
      case EXISTS -> value != null;
      case DOES_NOT_EXIST -> value == null;
    };
  }

  public void check(Field requirement) {
    Formats.key(key, requirement.at("key"));
    Field listed = requirement.at("values");
    if (operator == Operator.IN || operator == Operator.NOT_IN) {
      listed.require(!values.isEmpty(), "needs at least one value for " + operator.wireName());
    } else {
      listed.require(values.isEmpty(), "must be left out for " + operator.wireName());
    }
    listed.each(
        values,
        (value, field) -> {
          if (!value.isEmpty()) {
            Formats.labelValue(value, field);
          }
        });
  }
}
