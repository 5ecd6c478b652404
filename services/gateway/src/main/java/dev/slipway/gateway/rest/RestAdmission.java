package dev.slipway.gateway.rest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.admission.ApplyPlan;
import dev.slipway.gateway.admission.ApplyRequests;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.RequestBodies;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.gateway.secrets.SecretWriter;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.InputLimits;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.ValidDocument.PlainSecret;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits the body of a REST request: all of its documents, or none. */
@Singleton
class RestAdmission {
  private final SpecStore specs;
  private final SecretWriter secrets;
  private final InputLimits limits;
  private final MeterRegistry meters;

  RestAdmission(SpecStore specs, SecretWriter secrets, GatewayConfig config, MeterRegistry meters) {
    this.specs = specs;
    this.secrets = secrets;
    this.limits = config.limits();
    this.meters = meters;
  }

  Channel channel(String namespace) {
    return Channel.forUsers(ResourceNames.namespace(namespace), limits);
  }

  /**
   * A valid request with its secret material set apart. The keys are in the order of its documents.
   */
  record Prepared(
      List<ResourceKey> keys, List<InlineSecrets> extracted, List<SecretWriter.Pending> secrets) {
    List<ValidDocument.Manifest> manifests() {
      return extracted.stream().map(InlineSecrets::manifest).toList();
    }
  }

  Prepared prepare(Caller caller, InputStream body, String namespace) {
    Validation validation = Validation.of(read(body), channel(namespace));
    Refusal.ifAny(validation.violations());
    // Check roles before reading any Secret: "unchanged" would confirm a guess at its value.
    for (ValidDocument document : validation.passed()) {
      if (document instanceof PlainSecret) {
        caller.require(Role.ADMIN, document.key().namespace(), "applying a Secret");
      } else {
        caller.require(Role.OPERATOR, document.key().namespace());
      }
    }
    return new Prepared(
        validation.passed().stream().map(ValidDocument::key).toList(),
        validation.manifests().stream()
            .map(manifest -> InlineSecrets.extract(manifest, specs.installationId()))
            .toList(),
        validation.passed().stream()
            .filter(PlainSecret.class::isInstance)
            .map(secret -> secrets.prepare((PlainSecret) secret))
            .toList());
  }

  /** With {@code only}, the body must be exactly that resource. */
  Accepted apply(
      Caller caller,
      InputStream body,
      String namespace,
      @Nullable ResourceKey only,
      boolean dryRun) {
    String outcome = "rejected";
    try {
      Prepared prepared = prepare(caller, body, namespace);
      if (only != null && !prepared.keys().equals(List.of(only))) {
        throw Refusal.badRequest("the body must be the one resource that the path names: " + only);
      }
      Accepted accepted = store(caller, prepared, dryRun);
      outcome = "accepted";
      return accepted;
    } finally {
      ServiceMetric.ADMISSIONS.counter(meters, "rest", outcome).increment();
    }
  }

  List<Document> read(InputStream body) {
    try {
      return Validation.flatten(Documents.read(RequestBodies.read(body, limits), limits));
    } catch (UnreadableText e) {
      throw Refusal.unreadable(e);
    }
  }

  private Accepted store(Caller caller, Prepared prepared, boolean dryRun) {
    List<InlineSecrets> extracted = prepared.extracted();
    List<ValidDocument.Manifest> manifests = prepared.manifests();
    List<SecretWriter.Pending> plain = prepared.secrets();

    // Write Secrets after the rest has passed a dry run, but before any service looks for them.
    if (!dryRun
        && (!plain.isEmpty() || extracted.stream().anyMatch(each -> !each.moved().isEmpty()))) {
      specs.write(catalog -> ApplyRequests.plan(catalog, caller, manifests));
      plain.forEach(secret -> write(caller, secret));
      extracted.forEach(secrets::write);
    }
    ApplyPlan plan =
        specs.accept(
            catalog ->
                dryRun
                    ? ApplyRequests.plan(catalog, caller, manifests)
                    : ApplyRequests.apply(catalog, caller, manifests));

    Map<ResourceKey, Accepted.Item> items =
        Stream.concat(plan.items().stream(), plain.stream().map(SecretWriter.Pending::item))
            .collect(toMap(Accepted.Item::key, item -> item));
    return new Accepted(
        prepared.keys().stream().map(key -> requireNonNull(items.get(key))).toList(), dryRun);
  }

  /** A Secret stays written if the rest of the request fails, so it is audited at once. */
  private void write(Caller caller, SecretWriter.Pending secret) {
    if (secret.effect() != Accepted.Effect.UNCHANGED) {
      secrets.write(secret);
      specs.write(
          catalog -> AuditTrail.record(catalog, caller, List.of(AuditEvent.of(secret.item()))));
    }
  }
}
