package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OciSourceTest extends SourceFixture {
  private WebServer registry;

  @BeforeEach
  void start() throws IOException {
    registry = new WebServer(true);
    secret("login", registry.login(WebServer.PASSWORD));
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void followsARangeAndKeepsEachRevision() throws Exception {
    push("1.0.0", tar("./deploy/a.yaml", OBJECT.formatted("old")));
    String digest = push("1.1.0", tar("deploy/a.yaml", OBJECT.formatted("new")));
    registry.serve(
        "/v2/shop/tags/list",
        "application/json",
        "{\"tags\":[\"latest\",\"1.0.0\",\"1.1.0\",\"2.0.0\"]}".getBytes(UTF_8));

    assertThat(render(source("version: 1.x")).revision()).isEqualTo("1.1.0@" + digest);
    assertThat(names(source("version: 1.x, path: deploy, kustomize: {namePrefix: my-}")))
        .containsExactly("my-new");
    assertFault(source("version: 1.x, path: other"))
        .contains("does not exist in the artefact " + digest);
    assertFault(source("version: 3.x")).contains("has no tag in the range 3.x");

    String old = render(source("version: 1.0.0")).revision();
    registry.close();
    assertThat(render(source("version: 1.x"), old).manifests())
        .extracting(Manifest::name)
        .containsExactly("old");
  }

  @Test
  void refusesWhatIsForgedOrLeavesItsFolder() throws Exception {
    push("up", tar("../a.yaml", OBJECT.formatted("a")));
    assertFault(source("version: up")).contains("cannot be unpacked");

    String other = "sha256:" + "0".repeat(64);
    push(other, tar("a.yaml", OBJECT.formatted("a")));
    assertFault(source("version: '" + other + "'")).contains("does not have the digest");

    secret("login", registry.login("hunter2"));
    assertFault(source("version: up")).contains("401").doesNotContain("hunter2");
  }

  @Test
  void aSmallArtefactCannotUnpackPastTheLimit() throws Exception {
    sources.close();
    sources = sources(true, new SourceLimits(100, 100_000));
    push("latest", tar("a.yaml", " ".repeat(200_000)));
    assertFault(source("")).contains("past the limit");
  }

  private String source(String fields) {
    return "oci: {url: '%s/shop', secretRef: {name: login}, %s}"
        .formatted(registry.url().replace("https", "oci"), fields);
  }

  private String push(String tag, byte[] layer) {
    String digest = "sha256:" + Digests.sha256(layer);
    byte[] manifest =
        Json.bytes(
            Map.of(
                "layers",
                List.of(
                    Map.of(
                        "mediaType",
                        "application/vnd.cncf.flux.content.v1.tar+gzip",
                        "digest",
                        digest))));
    registry.serve("/v2/shop/blobs/" + digest, "application/octet-stream", layer);
    registry.serve(
        "/v2/shop/manifests/" + tag, "application/vnd.oci.image.manifest.v1+json", manifest);
    return "sha256:" + Digests.sha256(manifest);
  }

  private static byte[] tar(String name, String content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      TarArchiveEntry entry = new TarArchiveEntry(name);
      entry.setSize(content.length());
      tar.putArchiveEntry(entry);
      tar.write(content.getBytes(UTF_8));
      tar.closeArchiveEntry();
    }
    return bytes.toByteArray();
  }
}
