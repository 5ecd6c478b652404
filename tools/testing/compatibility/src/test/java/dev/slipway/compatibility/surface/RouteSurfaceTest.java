package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.compatibility.Checkout;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Plants changes in the real OpenAPI document. */
class RouteSurfaceTest {
  private final JsonNode released = Checkout.PRODUCT.openApi();
  private final ObjectNode changed = released.deepCopy();
  private final ObjectNode apply = changed.withObject("/paths/~1api~1v1~1apply/post");

  RouteSurfaceTest() throws IOException {}

  @Test
  void catchesARemovedRoute() {
    changed.withObject("/paths").remove("/api/v1/whoami");
    assertThat(breaks()).containsExactly("GET /api/v1/whoami: is removed");
  }

  @Test
  void catchesARenamedParameterAndARequiredOne() {
    apply.withObject("/parameters/0").put("name", "space").put("required", true);
    assertThat(breaks())
        .containsExactly(
            "POST /api/v1/apply > query namespace: is removed",
            "POST /api/v1/apply > query space: is new, and required");
  }

  @Test
  void catchesAMediaTypeThatIsNoLongerTaken() {
    apply.withObject("/requestBody/content").remove("application/yaml");
    assertThat(breaks())
        .containsExactly("POST /api/v1/apply > body > application/yaml: is removed");
  }

  @Test
  void catchesAResponseFieldThatIsRemovedBehindReferences() {
    changed.withObject("/components/schemas/Host/properties/status/properties").remove("held");
    assertThat(breaks())
        .contains(
            "GET /api/v1/namespaces/{namespace}/{plural}/{name} > response 200 > application/json > when Host > status > held: is removed",
            "WatchEvent > object > when Host > status > held: is removed");
  }

  @Test
  void catchesARouteThatStartsToWantAToken() {
    changed
        .withObject("/paths/~1api~1v1~1webhooks~1{namespace}/post")
        .set("security", apply.path("security"));
    assertThat(breaks())
        .containsExactly("POST /api/v1/webhooks/{namespace}: is newly authenticated");
  }

  @Test
  void letsNewRoutesParametersAndFieldsThrough() {
    changed.withObject("/paths/~1api~1v1~1check").set("post", apply.deepCopy());
    apply.withArray("/parameters").add(PlantedChanges.json("{'name': 'force', 'in': 'query'}"));
    changed.withObject("/components/schemas/Accepted/properties/warning").put("type", "string");
    assertThat(breaks()).isEmpty();
  }

  private List<String> breaks() {
    return PlantedChanges.breaks(RouteSurface.of(released), RouteSurface.of(changed));
  }
}
