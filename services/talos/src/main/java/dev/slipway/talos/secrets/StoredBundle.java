package dev.slipway.talos.secrets;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.result.Account;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A cluster's secrets Secret as it was read. A write through it fails if the Secret has changed
 * since.
 */
public final class StoredBundle {
  static final String BUNDLE_KEY = SecretsBundle.KEY;
  private static final String BOOTSTRAP_KEY = SecretsBundle.BOOTSTRAP_KEY;

  private final OwnSecrets secrets;
  private final Owner owner;
  private final SecretsBundle bundle;
  private Secret secret;

  StoredBundle(OwnSecrets secrets, Owner owner, SecretsBundle bundle, Secret secret) {
    this.secrets = secrets;
    this.owner = owner;
    this.bundle = bundle;
    this.secret = secret;
  }

  public SecretsBundle bundle() {
    return bundle;
  }

  public Optional<BootstrapRecord> bootstrap() {
    return ManagementCluster.value(secret, BOOTSTRAP_KEY)
        .map(json -> Json.read(json, BootstrapRecord.class));
  }

  public boolean madeBySlipway() {
    return OwnSecrets.isOwn(secret);
  }

  /** Labels it as this Cluster's. The bundle and the bootstrap record stay as they are. */
  public void adopt(Account account) {
    write(account, () -> secrets.update(owner, secret, Map.of()));
  }

  public void record(Account account, BootstrapRecord bootstrap) {
    write(
        account, () -> secrets.update(owner, secret, Map.of(BOOTSTRAP_KEY, Json.text(bootstrap))));
  }

  /** Only for a record whose node has certainly not been asked. */
  public void withdrawRecord(Account account) {
    write(account, () -> secrets.remove(secret, BOOTSTRAP_KEY));
  }

  private void write(Account account, Supplier<Secret> call) {
    account.apply(
        OwnSecrets.item(Bundles.secretOf(owner)),
        () -> {
          Secret before = secret;
          secret = call.get();
          return secret.equals(before) ? Outcome.Change.UNCHANGED : Outcome.Change.UPDATED;
        });
  }
}
