package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;

/** The health of Nodes, CRDs, APIServices, volume claims and load balancers. */
final class InfrastructureHealth {
  private InfrastructureHealth() {}

  static Health node(JsonNode node) {
    return Conditions.of(node).healthBy("Ready");
  }

  static Health apiService(JsonNode service) {
    return Conditions.of(service).healthBy("Available");
  }

  static Health definition(JsonNode definition) {
    Conditions conditions = Conditions.of(definition);
    return conditions.isFalse("NamesAccepted")
        ? Health.degraded(conditions.explain("its names are refused", "NamesAccepted"))
        : conditions.healthBy("Established");
  }

  static Health volumeClaim(JsonNode claim) {
    return switch (claim.at("/status/phase").asText()) {
      case "Bound" -> Health.HEALTHY;
      case "Lost" -> Health.degraded("its volume is lost");
      default -> Health.progressing("not bound to a volume yet");
    };
  }

  static Health service(JsonNode service) {
    return service.at("/spec/type").asText().equals("LoadBalancer")
        ? loadBalancer(service)
        : Health.HEALTHY;
  }

  static Health loadBalancer(JsonNode object) {
    return object.at("/status/loadBalancer/ingress").isEmpty()
        ? Health.progressing("no load balancer has given it an address yet")
        : Health.HEALTHY;
  }
}
