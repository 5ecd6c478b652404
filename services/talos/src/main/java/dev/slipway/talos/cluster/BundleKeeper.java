package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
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
      ResultRecorder recorder,
      Runnable wake) {
    return given.isPresent() && remembered.isEmpty()
        ? takeOver(cluster, given.get(), recorder)
        : obtain(cluster, remembered, recorder, wake);
  }

  /** Leaves a Secret of the user's as it was before the Cluster, ready for another. */
  void forgetBootstrap(Owner cluster, ResultRecorder recorder) {
    if (bundles.read(cluster) instanceof Bundles.Present present
        && !present.stored().madeBySlipway()
        && present.stored().bootstrap().isPresent()) {
      recorder.expect(OwnSecrets.item(Bundles.secretOf(cluster)));
      present.stored().withdrawRecord(recorder);
    }
  }

  private Result takeOver(Owner cluster, String name, ResultRecorder recorder) {
    Bundles.Reading reading = bundles.read(cluster, name);
    if (!(reading instanceof Bundles.Present given)) {
      String secret = "The Secret " + name + ", which secretsRef names, ";
      return stopped(
          reading instanceof Bundles.Unreadable unreadable
              ? ClusterReason.SECRETS_UNREADABLE.because(
                  secret + "holds no secrets bundle: " + unreadable.cause())
              : ClusterReason.SECRETS_NOT_FOUND.because(secret + "does not exist"));
    }
    SecretsBundle bundle = given.stored().bundle();
    String own = Bundles.secretOf(cluster).name();
    Bundles.Reading existing = bundles.read(cluster);
    if (existing instanceof Bundles.Absent) {
      return new Kept(bundles.create(recorder, cluster, bundle));
    }
    if (existing instanceof Bundles.Present present
        && (present.stored().madeBySlipway() || own.equals(name))
        && present.stored().bundle().fingerprint().equals(bundle.fingerprint())) {
      present.stored().adopt(recorder);
      return new Kept(present.stored());
    }
    return stopped(
        ClusterReason.SECRET_NAME_TAKEN.because(
            "The Secret "
                + own
                + " is not Slipway's copy of the bundle that secretsRef names, and is left alone"));
  }

  /** As for a Cluster with no {@code secretsRef}. */
  Result obtain(
      Owner cluster, Optional<Remembered> remembered, ResultRecorder recorder, Runnable wake) {
    String secret = "The Secret " + Bundles.secretOf(cluster).name();

    Bundles.Reading reading = bundles.read(cluster);
    if (reading instanceof Bundles.Unreadable unreadable) {
      ClusterReason advisedAs =
          remembered.isPresent() ? ClusterReason.SECRETS_LOST : ClusterReason.SECRET_NAME_TAKEN;
      return stopped(
          ClusterReason.SECRETS_UNREADABLE
              .because(secret + " holds no secrets bundle: " + unreadable.cause())
              .withAdvice(advisedAs.advice()));
    }
    if (!(reading instanceof Bundles.Present present)) {
      return remembered.isPresent()
          ? stopped(
              ClusterReason.SECRETS_LOST.because(
                  secret + ", which held this cluster's keys, is gone"))
          : create(cluster, recorder, wake);
    }
    StoredBundle stored = present.stored();
    if (remembered.isEmpty() && !stored.madeBySlipway()) {
      return stopped(
          ClusterReason.SECRET_NAME_TAKEN.because(
              secret + " was not made by Slipway, and is left alone"));
    }
    if (remembered
        .filter(known -> !known.fingerprint().equals(stored.bundle().fingerprint()))
        .isPresent()) {
      return stopped(
          ClusterReason.SECRETS_REPLACED.because(
              secret + " holds other keys than this cluster began with"));
    }
    stored.adopt(recorder);
    // A backup may date from before the bootstrap.
    remembered
        .map(Remembered::bootstrap)
        .filter(known -> stored.bootstrap().map(kept -> known.done() && !kept.done()).orElse(true))
        .ifPresent(known -> stored.record(recorder, known));
    return new Kept(stored);
  }

  private Result create(Owner cluster, ResultRecorder recorder, Runnable wake) {
    return keys.take(wake)
        .<Result>map(
            key ->
                new Kept(
                    bundles.create(
                        recorder, cluster, SecretsBundle.generate(key, Clock.systemUTC()))))
        .orElseGet(
            () ->
                new Stopped(
                    Report.waiting(
                        Status.PENDING,
                        ClusterReason.GENERATING_SECRETS.because(
                            "Generating the cluster's keys"))));
  }

  private static Result stopped(Obstacle obstacle) {
    return new Stopped(Report.waiting("Error", obstacle).recheckAfter(Duration.ofSeconds(5)));
  }
}
