package dev.slipway.gateway.bridge;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.ApplyRequests;
import dev.slipway.gateway.admission.DeleteRequests;
import dev.slipway.gateway.config.BridgeConfig;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.gateway.specs.SpecCatalog;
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
  private final Channel channel;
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
    this.channel = Channel.forUsers("default", config.limits());
    this.meters = meters;
  }

  BridgeReceipt admit(SpecCatalog catalog, CustomResource custom, Optional<BridgeReceipt> last) {
    BridgeReceipt.Stored stored =
        last.filter(receipt -> receipt.customUid().equals(custom.uid()))
            .map(BridgeReceipt::stored)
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
    BridgeReceipt receipt = new BridgeReceipt(custom.uid(), custom.digest(), stored, refusal);
    if (!last.equals(Optional.of(receipt))) {
      BridgeReceipts.save(catalog, custom.key(), receipt);
      ServiceMetric.ADMISSIONS
          .counter(
              meters, Caller.Via.KUBERNETES.wireName(), refusal == null ? "accepted" : "rejected")
          .increment();
    }
    return receipt;
  }

  private BridgeReceipt.Stored apply(SpecCatalog catalog, CustomResource custom) {
    Validation validation = Validation.of(List.of(Document.of(custom.manifest())), channel);
    Refusal.ifAny(validation.violations());
    Refusal.ifAny(
        InlineSecrets.extract(validation.manifests().get(0), "")
            .asViolations("in a custom resource"));
    return BridgeReceipt.Stored.of(
        ApplyRequests.apply(catalog, caller, validation.manifests()).steps().get(0).desired());
  }

  /** Deletes the resource only if this custom resource stored it, not another of the same name. */
  private void delete(
      SpecCatalog catalog, ResourceKey key, String how, BridgeReceipt.@Nullable Stored stored) {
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
    DeleteRequests.request(
        catalog,
        caller,
        new DeleteRequest(
            key.kind(), key.namespace(), key.name(), stored.uid(), how.equals(ORPHAN)),
        channel);
  }
}
