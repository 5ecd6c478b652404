package dev.slipway.gateway.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.Crds;
import dev.slipway.process.Threads;
import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Reads and watches the custom resources of whichever CRDs the management cluster has. */
final class CustomResourceClient {
  private static final Logger LOG = Logger.getLogger(CustomResourceClient.class);
  private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(5);

  private final KubernetesClient client;
  private final Consumer<ResourceKey> changed;
  private final Map<String, SharedIndexInformer<GenericKubernetesResource>> informers =
      new ConcurrentHashMap<>();
  private final ScheduledExecutorService discovery =
      Executors.newSingleThreadScheduledExecutor(Threads.named("bridge-discovery"));
  private List<String> lastErrors = List.of();

  CustomResourceClient(KubernetesClient client, Consumer<ResourceKey> changed) {
    this.client = client;
    this.changed = changed;
  }

  void start() {
    var unused =
        discovery.scheduleWithFixedDelay(
            this::discover, 0, DISCOVERY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
  }

  void stop() {
    discovery.shutdownNow();
    informers.values().forEach(SharedIndexInformer::stop);
  }

  /** Whether the informers have seen this custom resource. */
  boolean has(ResourceKey key) {
    SharedIndexInformer<GenericKubernetesResource> informer = informers.get(key.kind());
    return informer != null
        && informer.getStore().getByKey(Cache.namespaceKeyFunc(key.namespace(), key.name()))
            != null;
  }

  /** From the API server itself, since a watch may be behind. */
  Optional<GenericKubernetesResource> read(ResourceKey key) {
    return Optional.ofNullable(
        of(key.kind()).inNamespace(key.namespace()).withName(key.name()).get());
  }

  /** False if the object has changed or gone since it was read. */
  boolean writeStatus(ResourceKey key, GenericKubernetesResource asRead, JsonNode status) {
    asRead.setAdditionalProperty("status", status);
    try {
      of(key.kind()).inNamespace(key.namespace()).resource(asRead).updateStatus();
      return true;
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_CONFLICT
          || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return false;
      }
      throw e;
    }
  }

  private void discover() {
    List<String> errors = new ArrayList<>();
    try {
      APIResourceList group = client.getApiResources(Kind.API_VERSION);
      List<String> served =
          group == null
              ? List.of()
              : group.getResources().stream().map(APIResource::getName).toList();
      for (Kind<?, ?> kind : Kinds.WRITTEN_BY_USERS) {
        try {
          syncInformer(kind.name(), served.contains(kind.plural()));
        } catch (RuntimeException e) {
          errors.add("cannot watch " + kind.plural() + ": " + ErrorMessages.describe(e));
        }
      }
    } catch (RuntimeException e) {
      errors.add("cannot ask for its CRDs: " + ErrorMessages.describe(e));
    }
    if (!Threads.stopping()) {
      errors.stream()
          .filter(error -> !lastErrors.contains(error))
          .forEach(error -> LOG.warnf("The bridge %s", error));
    }
    lastErrors = errors;
  }

  private void syncInformer(String kind, boolean served) {
    SharedIndexInformer<GenericKubernetesResource> earlier = informers.get(kind);
    if (earlier != null) {
      if (served && earlier.isRunning()) {
        return;
      }
      earlier.stop();
      informers.remove(kind);
    }
    if (served) {
      SharedIndexInformer<GenericKubernetesResource> informer =
          of(kind).inAnyNamespace().runnableInformer(0);
      informer.addEventHandler(new Changes(kind, changed));
      informers.put(kind, informer);
      try {
        informer.run();
      } catch (RuntimeException e) {
        informer.stop();
        throw e;
      }
    }
  }

  private MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      of(String kind) {
    return client.genericKubernetesResources(
        new ResourceDefinitionContext.Builder()
            .withGroup(Crds.GROUP)
            .withVersion(Crds.VERSION)
            .withKind(kind)
            .withPlural(Kinds.named(kind).orElseThrow().plural())
            .withNamespaced(true)
            .build());
  }

  private record Changes(String kind, Consumer<ResourceKey> changed)
      implements ResourceEventHandler<GenericKubernetesResource> {
    @Override
    public void onAdd(GenericKubernetesResource object) {
      changed.accept(CustomResource.of(kind, object).key());
    }

    @Override
    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
      // Ignore status changes, or a lagging gateway and a current one would overwrite each other's
      // status for ever.
      if (!CustomResource.of(kind, before)
          .digest()
          .equals(CustomResource.of(kind, after).digest())) {
        onAdd(after);
      }
    }

    @Override
    public void onDelete(GenericKubernetesResource object, boolean finalStateUnknown) {
      // Only the receipt is deleted. The Slipway resource stays.
      onAdd(object);
    }
  }
}
