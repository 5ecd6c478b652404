package dev.slipway.talos.cluster;

import dev.slipway.common.loop.Report;
import dev.slipway.model.Status;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;

/**
 * Gives a Cluster its bundle: made once, or taken over from an orphaned Cluster of its name, and
 * never made again.
 */
@Singleton
class BundleKeeper {
  sealed interface Result {}

  record Kept(StoredBundle stored) implements Result {}

  record Stopped(Report report) implements Result {}

  private final Bundles bundles;
  private final ServiceAccountKeys keys;

  BundleKeeper(Bundles bundles, ServiceAccountKeys keys) {
    this.bundles = bundles;
    this.keys = keys;
  }

  void prepare() {
    var unused = keys.prepare();
  }

  /** {@code wake} is called when a key that was not ready is. */
  Result obtain(Owner cluster, Optional<Remembered> remembered, Account account, Runnable wake) {
    String secret = "The Secret " + Bundles.secretOf(cluster).name();
    String restore =
        "Restore it from a backup. Slipway never makes a second bundle, since the nodes would not accept it.";
    Bundles.Reading reading = bundles.read(cluster);
    if (reading instanceof Bundles.Unreadable unreadable) {
      return stopped(
          "SecretsUnreadable",
          secret + " holds no secrets bundle: " + unreadable.cause(),
          remembered.isPresent() ? restore : "Remove it, or give the Cluster another name.");
    }
    if (!(reading instanceof Bundles.Present present)) {
      return remembered.isPresent()
          ? stopped("SecretsLost", secret + ", which held this cluster's keys, is gone", restore)
          : create(cluster, account, wake);
    }
    StoredBundle stored = present.stored();
    if (remembered.isEmpty() && !stored.madeBySlipway()) {
      return stopped(
          "SecretNameTaken",
          secret + " was not made by Slipway, and is left alone",
          "Remove it, or give the Cluster another name.");
    }
    if (remembered
        .filter(known -> !known.fingerprint().equals(stored.bundle().fingerprint()))
        .isPresent()) {
      return stopped(
          "SecretsReplaced", secret + " holds other keys than this cluster began with", restore);
    }
    stored.adopt(account);
    // A backup may date from before the bootstrap.
    remembered
        .map(Remembered::bootstrap)
        .filter(known -> stored.bootstrap().map(kept -> known.done() && !kept.done()).orElse(true))
        .ifPresent(known -> stored.record(account, known));
    return new Kept(stored);
  }

  private Result create(Owner cluster, Account account, Runnable wake) {
    return keys.take(wake)
        .<Result>map(
            key ->
                new Kept(
                    bundles.create(
                        account, cluster, SecretsBundle.generate(key, Clock.systemUTC()))))
        .orElseGet(
            () ->
                new Stopped(
                    Report.waiting(
                        Status.PENDING,
                        "GeneratingSecrets",
                        "Generating the cluster's keys",
                        "Nothing: this takes a few seconds.")));
  }

  private static Result stopped(String reason, String message, String advice) {
    return new Stopped(
        Report.waiting("Error", reason, message, advice).recheckAfter(Duration.ofSeconds(5)));
  }
}
