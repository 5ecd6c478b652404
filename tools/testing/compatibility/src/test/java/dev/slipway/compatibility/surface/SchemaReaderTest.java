package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.Schemas;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaReaderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          {'properties': {'a': {}}}; {}; it > a: is removed
          {'type': 'string'}; {'type': 'integer'}; it: has lost [string], and is now takes=integer
          {'type': 'number'}; {'type': 'integer'}; it: has lost [number], and is now takes=integer
          {'properties': {'a': {}}}; {'required': ['a']}; it > a: is newly required
          {}; {'required': ['a']}; it > a: is new, and required
          {'enum': ['a', 'b']}; {'enum': ['a']}; it: has lost [b], and is now only=a
          {}; {'enum': ['a']}; it: is newly only=a
          {'minimum': 1}; {'minimum': 2}; it: was min=1, and is now min=2
          {'maxLength': 10}; {'maxLength': 9}; it: was max=10, and is now max=9
          {}; {'maxItems': 9}; it: is newly max=9
          {'pattern': 'a+'}; {'pattern': 'a'}; it: was matching=a+, and is now matching=a
          {'default': 1}; {'default': 2}; it: was default=1, and is now default=2
          {}; {'description': 'Its name. Immutable.'}; it: is newly immutable
          {}; {'additionalProperties': false}; it: is newly others=refused
          {'type': 'array'}; {'type': 'array', 'items': {'type': 'string'}}; it > []: is newly takes=string
          """)
  void catchesAnInputThatNarrows(String released, String current, String expected) {
    assertThat(breaks(true, released, current)).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          {}; {'properties': {'a': {'required': ['b']}}}
          {'type': 'integer'}; {'type': ['number', 'null']}
          {'required': ['a']}; {'properties': {'a': {}}}
          {'enum': ['a']}; {'enum': ['a', 'b']}
          {'minimum': 2, 'maximum': 9}; {'minimum': 1, 'maximum': 10}
          {'pattern': 'a', 'maxLength': 1}; {}
          {'default': 'two  spaces'}; {'default': 'two  spaces', 'description': 'Reworded.'}
          {'default': {}}; {'default': {'a': 1}, 'properties': {'a': {'default': 1}}}
          """)
  void letsAnInputWiden(String released, String current) {
    assertThat(breaks(true, released, current)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          {'required': ['a']}; {'properties': {'a': {}}}; it > a: is no longer always
          {'type': 'integer'}; {'type': 'number'}; it: was gives=integer, and is now gives=integer|number
          {'type': 'string'}; {}; it: is no longer gives=string
          {'enum': ['a', 'b']}; {'enum': ['a', 'c']}; it: has lost [b], and is now values=a|c
          {'format': 'date-time'}; {}; it: is no longer shaped=date-time
          """)
  void catchesAnOutputThatPromisesLess(String released, String current, String expected) {
    assertThat(breaks(false, released, current)).containsExactly(expected);
  }

  @Test
  void letsAnOutputGainFieldsAndChoices() {
    assertThat(breaks(false, "{'enum': ['a']}", "{'enum': ['a', 'b'], 'required': ['c']}"))
        .isEmpty();
  }

  @Test
  void refusesAKeywordThatItCannotJudge() {
    assertThatThrownBy(() -> breaks(true, "{}", "{'oneOf': []}")).hasMessageContaining("oneOf");
  }

  @Test
  void namesAFieldThatIsTakenFromARealKind() {
    ObjectNode changed = Schemas.forEditors(Kinds.CLUSTER);
    changed
        .withObject("/properties/spec/properties/controlPlaneEndpoint/properties")
        .remove("port");

    assertThat(
            PlantedChanges.breaks(
                Stream.of(SchemaReader.standalone("Cluster", Schemas.forEditors(Kinds.CLUSTER))),
                Stream.of(SchemaReader.standalone("Cluster", changed))))
        .containsExactly("Cluster > spec > controlPlaneEndpoint > port: is removed");
  }

  private static List<String> breaks(boolean input, String released, String current) {
    SchemaReader reader = new SchemaReader(Json.object(), input);
    return PlantedChanges.breaks(
        Stream.of(reader.read("it", PlantedChanges.json(released))),
        Stream.of(reader.read("it", PlantedChanges.json(current))));
  }
}
