package dev.slipway.simulator.support;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;

/** Small helpers around the Kubernetes client. */
public final class KubeHelpers {
  private KubeHelpers() {}

  /** Opens a client that leaves retries to the caller's work queue. */
  public static KubernetesClient client(Config config) {
    config.setRequestRetryBackoffLimit(0);
    config.setHttpProxy(null);
    config.setHttpsProxy(null);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  public static void createIfAbsent(KubernetesClient client, HasMetadata object) {
    try {
      client.resource(object).create();
    } catch (KubernetesClientException e) {
      // A Service with a fixed address fails as invalid, not as a conflict, when it exists.
      if (e.getCode() != 409 && client.resource(object).get() == null) {
        throw e;
      }
    }
  }

  /** Reads the objects of a YAML resource that lies beside a class. */
  public static List<HasMetadata> manifests(KubernetesClient client, Class<?> beside, String name) {
    try (InputStream yaml = requireNonNull(beside.getResourceAsStream(name), name)) {
      return client.load(yaml).items();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a handler that treats a new, a changed and a deleted object alike. */
  public static <T> ResourceEventHandler<T> onAnyChange(Consumer<T> action) {
    return new ResourceEventHandler<>() {
      @Override
      public void onAdd(T object) {
        action.accept(object);
      }

      @Override
      public void onUpdate(T before, T object) {
        action.accept(object);
      }

      @Override
      public void onDelete(T object, boolean finalStateUnknown) {
        action.accept(object);
      }
    };
  }

  /**
   * Formats a time as the API server stores it, so that what is written equals what is read back.
   */
  public static String timestamp(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
