package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Status;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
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

  /**
   * {@code given} names the Secret of the Cluster's {@code secretsRef}, which counts only until the
   * Cluster has its bundle. {@code wake} is called when a key that was not ready is.
   */
  Result obtain(
      Owner cluster,
      Optional<String> given,
      Optional<Remembered> remembered,
      Account account,
      Runnable wake) {
    return given.isPresent() && remembered.isEmpty()
        ? takeOver(cluster, given.get(), account)
        : obtain(cluster, remembered, account, wake);
  }

  /** Leaves a Secret of the user's as it was before the Cluster, ready for another. */
  void forgetBootstrap(Owner cluster, Account account) {
    if (bundles.read(cluster) instanceof Bundles.Present present
        && !present.stored().madeBySlipway()
        && present.stored().bootstrap().isPresent()) {
      account.expect(OwnSecrets.item(Bundles.secretOf(cluster)));
      present.stored().withdrawRecord(account);
    }
  }

  private Result takeOver(Owner cluster, String name, Account account) {
    Bundles.Reading reading = bundles.read(cluster, name);
    if (!(reading instanceof Bundles.Present given)) {
      return stopped(
          reading instanceof Bundles.Absent ? "SecretsNotFound" : "SecretsUnreadable",
          "The Secret "
              + name
              + ", which secretsRef names, "
              + (reading instanceof Bundles.Unreadable unreadable
                  ? "holds no secrets bundle: " + unreadable.cause()
                  : "does not exist"),
          "Store the output of talosctl gen secrets in it, under the key secrets.yaml.");
    }
    SecretsBundle bundle = given.stored().bundle();
    String own = Bundles.secretOf(cluster).name();
    Bundles.Reading existing = bundles.read(cluster);
    if (existing instanceof Bundles.Absent) {
      return new Kept(bundles.create(account, cluster, bundle));
    }
    if (existing instanceof Bundles.Present present
        && (present.stored().madeBySlipway() || own.equals(name))
        && present.stored().bundle().fingerprint().equals(bundle.fingerprint())) {
      present.stored().adopt(account);
      return new Kept(present.stored());
    }
    return stopped(
        "SecretNameTaken",
        "The Secret "
            + own
            + " is not Slipway's copy of the bundle that secretsRef names, and is left alone",
        "Remove it, or give the Cluster another name.");
  }

  /** As for a Cluster with no {@code secretsRef}. */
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
