package dev.slipway.images;

import com.google.cloud.tools.jib.api.CacheDirectoryCreationException;
import com.google.cloud.tools.jib.api.Containerizer;
import com.google.cloud.tools.jib.api.DockerDaemonImage;
import com.google.cloud.tools.jib.api.ImageReference;
import com.google.cloud.tools.jib.api.InvalidImageReferenceException;
import com.google.cloud.tools.jib.api.Jib;
import com.google.cloud.tools.jib.api.JibContainerBuilder;
import com.google.cloud.tools.jib.api.RegistryException;
import com.google.cloud.tools.jib.api.RegistryImage;
import com.google.cloud.tools.jib.api.TarImage;
import com.google.cloud.tools.jib.frontend.CredentialRetrieverFactory;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * The program behind {@code make images}.
 *
 * @param destination {@code docker}, {@code registry} or {@code tar}
 * @param base an image in a registry, or a local one as {@code docker://IMAGE} or {@code
 *     tar://FILE}
 */
public record ImageBuilder(String destination, String repository, String tag, String base) {
  private static final Path SERVICES = Path.of("target/slipway/lib/services");
  private static final Path ARCHIVES = Path.of("target/images");
  private static final Path LAYERS = Path.of("target/image-layers");

  public static void main(String[] args) throws InterruptedException {
    if (args.length != 4 || !List.of("docker", "registry", "tar").contains(args[0])) {
      System.err.println(
          "Usage: make images [TO=docker|registry|tar] [REPOSITORY=R] [TAG=T] [BASE=IMAGE|docker://IMAGE|tar://FILE]");
      System.exit(2);
    }
    ImageBuilder images = new ImageBuilder(args[0], args[1], args[2], args[3]);
    for (Path application : PrivateFiles.list(SERVICES)) {
      if (!application.endsWith("all-in-one") && !images.build(new ServiceImage(application))) {
        System.exit(1);
      }
    }
  }

  private boolean build(ServiceImage image) throws InterruptedException {
    String name = repository + "/" + image.service() + ":" + tag;
    try {
      var built =
          image
              .onto(from())
              .containerize(
                  containerizer(ImageReference.parse(name), image.service())
                      .setBaseImageLayersCache(LAYERS)
                      .setApplicationLayersCache(LAYERS));
      System.out.println(name + " " + built.getDigest());
      return true;
    } catch (IOException
        | InvalidImageReferenceException
        | RegistryException
        | CacheDirectoryCreationException
        | ExecutionException
        | ServerException e) {
      System.err.printf("Cannot build %s from %s: %s%n", name, base, e.getMessage());
      return false;
    }
  }

  private JibContainerBuilder from() throws InvalidImageReferenceException {
    if (base.startsWith(Jib.DOCKER_DAEMON_IMAGE_PREFIX) || base.startsWith(Jib.TAR_IMAGE_PREFIX)) {
      return Jib.from(base);
    }
    ImageReference name = ImageReference.parse(base);
    return name.isScratch() ? Jib.fromScratch() : Jib.from(inRegistry(name));
  }

  private Containerizer containerizer(ImageReference name, String service) {
    return switch (destination) {
      case "registry" -> Containerizer.to(inRegistry(name));
      case "tar" -> Containerizer.to(TarImage.at(ARCHIVES.resolve(service + ".tar")).named(name));
      default -> Containerizer.to(DockerDaemonImage.named(name));
    };
  }

  /** With the login that {@code docker login} has left, if any. */
  private static RegistryImage inRegistry(ImageReference name) {
    return RegistryImage.named(name)
        .addCredentialRetriever(
            CredentialRetrieverFactory.forImage(name, event -> {}).dockerConfig());
  }
}
