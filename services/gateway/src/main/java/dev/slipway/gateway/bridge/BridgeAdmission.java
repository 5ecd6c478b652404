package dev.slipway.gateway.bridge;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.Applies;
import dev.slipway.gateway.admission.Deletions;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Desired;
import dev.slipway.model.Field;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.yaml.Document;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out one change of a custom resource, in one transaction with its receipt. */
@Singleton
class BridgeAdmission {
  private static final String ORPHAN = "orphan";

  private final Caller caller;
  private final Channel door;
  private final MeterRegistry meters;

  BridgeAdmission(BridgeConfig bridge, GatewayConfig config, MeterRegistry meters) {
    Field namespaces = Field.root();
    bridge.namespaces().forEach(namespace -> Grant.checkNamespace(namespace, namespaces));
    if (!namespaces.faults().isEmpty()) {
      throw new IllegalArgumentException(
          "SLIPWAY_BRIDGE_NAMESPACES: each " + namespaces.faults().get(0).message());
    }
    this.caller =
        Caller.of("bridge", Caller.Via.KUBERNETES, new Grant(bridge.role(), bridge.namespaces()));
    this.door = Channel.forUsers("default", config.limits());
    this.meters = meters;
  }

  Receipt admit(Catalog catalog, CustomResource custom, Optional<Receipt> last) {
    Receipt.Stored stored =
        last.filter(receipt -> receipt.customUid().equals(custom.uid()))
            .map(Receipt::stored)
            .orElse(null);
    Problem refusal = null;
    try {
      String deletion = custom.deletion();
      if (deletion == null) {
        stored = apply(catalog, custom);
      } else {
        delete(catalog, custom.key(), deletion, stored);
      }
    } catch (Refusal e) {
      refusal = e.problem();
    }
    Receipt receipt = new Receipt(custom.uid(), custom.digest(), stored, refusal);
    if (!last.equals(Optional.of(receipt))) {
      ReceiptTable.save(catalog, custom.key(), receipt);
      ServiceMetric.ADMISSIONS
          .counter(
              meters, Caller.Via.KUBERNETES.wireName(), refusal == null ? "accepted" : "rejected")
          .increment();
    }
    return receipt;
  }

  private Receipt.Stored apply(Catalog catalog, CustomResource custom) {
    Validation validation = Validation.of(List.of(Document.of(custom.manifest())), door);
    Refusal.ifAny(validation.violations());
    Refusal.ifAny(
        InlineSecrets.extract(validation.manifests().get(0), "")
            .asViolations("in a custom resource"));
    return Receipt.Stored.of(
        Applies.apply(catalog, caller, validation.manifests()).steps().get(0).desired());
  }

  /** Deletes only what this very custom resource has stored, and no other of the name. */
  private void delete(
      Catalog catalog, ResourceKey key, String how, Receipt.@Nullable Stored stored) {
    if (!how.equals("true") && !how.equals(ORPHAN)) {
      throw Refusal.badRequest(
          "the annotation " + CustomResource.DELETE + " must be \"true\" or \"" + ORPHAN + "\"");
    }
    caller.require(Role.OPERATOR, key.namespace());
    Optional<Desired> target = catalog.find(key);
    if (target.isEmpty()) {
      return;
    }
    if (stored == null || !stored.uid().equals(target.get().metadata().uid())) {
      throw Refusal.conflict(
          "the "
              + key.kind()
              + " of this name was not applied by this custom resource, and is left alone");
    }
    Deletions.request(
        catalog,
        caller,
        new DeleteRequest(
            key.kind(), key.namespace(), key.name(), stored.uid(), how.equals(ORPHAN)),
        door);
  }
}
