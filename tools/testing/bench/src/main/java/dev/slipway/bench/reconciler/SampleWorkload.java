package dev.slipway.bench.reconciler;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Small services of four objects each, in one namespace. The Deployments are paused, since no
 * kubelet is there to make them healthy.
 */
public record SampleWorkload(String namespace, int services) {
  static final int OBJECTS_OF_A_SERVICE = 4;
  static final String DECLARED_VALUE = "declared";

  /** One object, and the path that it is applied to. */
  public record Item(String path, String yaml) {
    public static String pathOf(String apiVersion, String kind, String namespace, String name) {
      return "/%s/%s/namespaces/%s/%ss/%s"
          .formatted(
              apiVersion.contains("/") ? "apis" : "api",
              apiVersion,
              namespace,
              kind.toLowerCase(Locale.ROOT).replaceFirst("y$", "ie"),
              name);
    }
  }

  public static SampleWorkload ofObjects(String namespace, int objects) {
    return new SampleWorkload(namespace, Math.max(1, objects / OBJECTS_OF_A_SERVICE));
  }

  public int objects() {
    return services * OBJECTS_OF_A_SERVICE;
  }

  public SampleWorkload in(String other) {
    return new SampleWorkload(other, services);
  }

  public static String name(int service) {
    return "service-" + service;
  }

  String configMaps() {
    return "/api/v1/namespaces/" + namespace + "/configmaps";
  }

  public List<Item> items() {
    return IntStream.range(0, services).boxed().flatMap(i -> items(i).stream()).toList();
  }

  /** The paths that list its kinds. */
  List<String> collections() {
    return items(0).stream().map(item -> item.path().replace("/" + name(0), "")).toList();
  }

  /** One service's objects. */
  public String yaml(int service) {
    return items(service).stream().map(Item::yaml).collect(joining("---\n"));
  }

  /** Writes a folder for each service under a folder of the namespace's name, and returns that. */
  public Path writeUnder(Path parent) throws IOException {
    for (int service = 0; service < services; service++) {
      Files.createDirectories(file(parent, service).getParent());
      Files.writeString(file(parent, service), yaml(service));
    }
    return parent.resolve(namespace);
  }

  public Path file(Path parent, int service) {
    return parent.resolve(namespace).resolve(name(service)).resolve("objects.yaml");
  }

  private List<Item> items(int service) {
    String name = name(service);
    return List.of(
        item("v1", "ServiceAccount", name, "automountServiceAccountToken: false\n"),
        item(
            "v1",
            "ConfigMap",
            name,
            """
            data:
              value: %s
              logLevel: info
              upstream: http://backend.example.svc:8080
            """
                .formatted(DECLARED_VALUE)),
        item(
            "v1",
            "Service",
            name,
            """
            spec:
              clusterIP: None
              selector: {app: NAME}
              ports:
                - {name: http, port: 80, targetPort: 8080}
            """),
        item(
            "apps/v1",
            "Deployment",
            name,
            """
            spec:
              paused: true
              replicas: 2
              selector:
                matchLabels: {app: NAME}
              template:
                metadata:
                  labels: {app: NAME}
                spec:
                  serviceAccountName: NAME
                  containers:
                    - name: app
                      image: registry.example.com/NAME:1.0.0
                      ports:
                        - containerPort: 8080
                      envFrom:
                        - configMapRef: {name: NAME}
                      resources:
                        requests: {cpu: 100m, memory: 64Mi}
            """));
  }

  private Item item(String apiVersion, String kind, String name, String rest) {
    return new Item(
        Item.pathOf(apiVersion, kind, namespace, name),
        """
        apiVersion: %s
        kind: %s
        metadata:
          name: %s
          namespace: %s
          labels: {app: %s}
        """
                .formatted(apiVersion, kind, name, namespace, name)
            + rest.replace("NAME", name));
  }
}
