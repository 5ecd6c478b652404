package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;

/**
 * Gives a Cluster its secrets bundle. It is generated once, copied from {@code secretsRef}, or
 * adopted from an orphaned Cluster of the same name. A lost one is never generated again.
 */
@Singleton
class BundleProvider {
  sealed interface Result {}

  record Available(StoredBundle stored) implements Result {}

  record Stopped(Report report) implements Result {}

  private final BundleStore bundles;
  private final ServiceAccountKeys keys;

  BundleProvider(BundleStore bundles, ServiceAccountKeys keys) {
    this.bundles = bundles;
    this.keys = keys;
  }

  /**
   * {@code given} names the Secret of the Cluster's {@code secretsRef}, which counts only until the
   * Cluster has its bundle. {@code wake} is called once a key has been generated.
   */
  Result obtain(
      SecretOwner cluster,
      Optional<String> given,
      Optional<ClusterProgress> progress,
      ResultRecorder recorder,
      Runnable wake) {
    return given.isPresent() && progress.isEmpty()
        ? takeOver(cluster, given.get(), recorder)
        : obtain(cluster, progress, recorder, wake);
  }

  /**
   * Copies the bundle again while no existing node has accepted it, so that wrong secrets can be
   * mended. Returns the progress to go on with.
   */
  Optional<ClusterProgress> followUnproven(
      SecretOwner cluster,
      String given,
      Optional<ClusterProgress> progress,
      ResultRecorder recorder) {
    if (progress.filter(last -> BootstrapRecord.EXISTING.equals(last.bootstrap())).isEmpty()
        || !(bundles.read(cluster, given) instanceof BundleStore.Present wanted)
        || !(bundles.read(cluster) instanceof BundleStore.Present copy)
        || copy.stored().bootstrap().filter(BootstrapRecord::done).isPresent()) {
      return progress;
    }
    SecretsBundle bundle = wanted.stored().bundle();
    if (!copy.stored().bundle().fingerprint().equals(bundle.fingerprint())) {
      copy.stored().replaceBundle(recorder, bundle);
    }
    return Optional.of(new ClusterProgress(bundle.fingerprint(), BootstrapRecord.EXISTING));
  }

  /** Leaves a Secret of the user's as it was before the Cluster, ready for another. */
  void forgetBootstrap(SecretOwner cluster, ResultRecorder recorder) {
    if (bundles.read(cluster) instanceof BundleStore.Present present
        && !present.stored().madeBySlipway()
        && present.stored().bootstrap().isPresent()) {
      recorder.expect(ManagedSecrets.item(BundleStore.secretOf(cluster)));
      present.stored().withdrawRecord(recorder);
    }
  }

  private Result takeOver(SecretOwner cluster, String name, ResultRecorder recorder) {
    BundleStore.Reading reading = bundles.read(cluster, name);
    if (!(reading instanceof BundleStore.Present given)) {
      String secret = "The Secret " + name + ", which secretsRef names, ";
      return stopped(
          reading instanceof BundleStore.Unreadable unreadable
              ? ClusterReason.SECRETS_UNREADABLE.because(
                  secret + "holds no secrets bundle: " + unreadable.cause())
              : ClusterReason.SECRETS_NOT_FOUND.because(secret + "does not exist"));
    }
    SecretsBundle bundle = given.stored().bundle();
    String own = BundleStore.secretOf(cluster).name();
    BundleStore.Reading existing = bundles.read(cluster);
    if (existing instanceof BundleStore.Absent) {
      return new Available(bundles.create(recorder, cluster, bundle));
    }
    if (existing instanceof BundleStore.Present present
        && (present.stored().madeBySlipway() || own.equals(name))
        && present.stored().bundle().fingerprint().equals(bundle.fingerprint())) {
      present.stored().adopt(recorder);
      return new Available(present.stored());
    }
    return stopped(
        ClusterReason.SECRET_NAME_TAKEN.because(
            "The Secret "
                + own
                + " is not Slipway's copy of the bundle that secretsRef names, and is left alone"));
  }

  /** As for a Cluster with no {@code secretsRef}. */
  Result obtain(
      SecretOwner cluster,
      Optional<ClusterProgress> progress,
      ResultRecorder recorder,
      Runnable wake) {
    String secret = "The Secret " + BundleStore.secretOf(cluster).name();

    BundleStore.Reading reading = bundles.read(cluster);
    if (reading instanceof BundleStore.Unreadable unreadable) {
      ClusterReason advisedAs =
          progress.isPresent() ? ClusterReason.SECRETS_LOST : ClusterReason.SECRET_NAME_TAKEN;
      return stopped(
          ClusterReason.SECRETS_UNREADABLE
              .because(secret + " holds no secrets bundle: " + unreadable.cause())
              .withAdvice(advisedAs.advice()));
    }
    if (!(reading instanceof BundleStore.Present present)) {
      return progress.isPresent()
          ? stopped(
              ClusterReason.SECRETS_LOST.because(
                  secret + ", which held this cluster's keys, is gone"))
          : create(cluster, recorder, wake);
    }
    StoredBundle stored = present.stored();
    if (progress.isEmpty() && !stored.madeBySlipway()) {
      return stopped(
          ClusterReason.SECRET_NAME_TAKEN.because(
              secret + " was not made by Slipway, and is left alone"));
    }
    if (progress
        .filter(last -> !last.fingerprint().equals(stored.bundle().fingerprint()))
        .isPresent()) {
      return stopped(
          ClusterReason.SECRETS_REPLACED.because(
              secret + " holds other keys than this cluster began with"));
    }
    stored.adopt(recorder);
    // A backup may date from before the bootstrap.
    progress
        .map(ClusterProgress::bootstrap)
        .filter(
            record -> stored.bootstrap().map(kept -> record.done() && !kept.done()).orElse(true))
        .ifPresent(record -> stored.record(recorder, record));
    return new Available(stored);
  }

  private Result create(SecretOwner cluster, ResultRecorder recorder, Runnable wake) {
    Obstacle generating = ClusterReason.GENERATING_SECRETS.because("Generating the cluster's keys");
    return keys.take(wake)
        .map(key -> SecretsBundle.generate(key, Clock.systemUTC()))
        .<Result>map(bundle -> new Available(bundles.create(recorder, cluster, bundle)))
        .orElse(new Stopped(Report.waiting(Status.PENDING, generating)));
  }

  private static Result stopped(Obstacle obstacle) {
    return new Stopped(Report.waiting("Error", obstacle).recheckAfter(Duration.ofSeconds(5)));
  }
}
