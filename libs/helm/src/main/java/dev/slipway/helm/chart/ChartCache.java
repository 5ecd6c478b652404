package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.Digests;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.DiskCache;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import dev.slipway.process.ProgramFailure;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The local cache of charts. Each version is downloaded once for all callers with the same login.
 */
public final class ChartCache {
  private static final String SUFFIX = ".tgz";

  /** A chart on this machine, packed or not. */
  public record Chart(String version, Path path) {}

  private final Program helm;
  private final Path folder;
  private final Path workFolder;
  private final boolean allowFiles;
  private final DiskCache expiry;

  public ChartCache(Program helm, Path folder, Path workFolder, boolean allowFiles) {
    this.helm = helm;
    this.folder = folder.toAbsolutePath();
    this.workFolder = workFolder;
    this.allowFiles = allowFiles;
    this.expiry = new DiskCache(this.folder, 2, unused -> {});
  }

  /**
   * The chart, if it can be found without asking a server.
   *
   * @throws IllegalArgumentException saying why a chart in a folder cannot be used
   */
  public Optional<Chart> find(ChartRequest request) {
    if (request.isLocal()) {
      return Optional.of(
          ChartFolder.find(request.repository(), request.chart(), request.version(), allowFiles));
    }
    return Stream.ofNullable(request.version())
        .filter(Versions::isOneVersion)
        .map(Versions::withoutPrefix)
        .flatMap(version -> Stream.of(version, "v" + version))
        .map(version -> new Chart(version, fileOf(request, version)))
        .filter(chart -> Files.isRegularFile(expiry.use(chart.path())))
        .findFirst();
  }

  /**
   * Downloads the chart unless it is cached.
   *
   * @throws IllegalArgumentException saying why that failed, with no secret in it
   */
  public Chart fetch(ChartRequest request, Supplier<Login> login) {
    return find(request).orElseGet(() -> download(request, login.get()));
  }

  private Chart download(ChartRequest request, Login login) {
    try (PrivateFolder home = PrivateFolder.in(workFolder)) {
      Path pulled = new ChartDownload(helm, request, login, home).run();
      String version = ChartFiles.version(pulled);
      Path file = fileOf(request, version);
      var unused = PrivateFolder.at(requireNonNull(file.getParent()));
      return new Chart(
          version, expiry.use(Files.move(pulled, file, StandardCopyOption.ATOMIC_MOVE)));
    } catch (LimitPassed e) {
      throw new IllegalArgumentException(e.message());
    } catch (ProgramFailure e) {
      throw new IllegalArgumentException(e.getMessage() + ". " + e.advice());
    } catch (IOException e) {
      throw new IllegalArgumentException("it cannot be stored: " + ErrorMessages.describe(e));
    }
  }

  // The version comes from the chart, so encode it, or it could name another folder.
  private Path fileOf(ChartRequest request, String version) {
    return folder
        .resolve(Digests.of(List.of(request.repository(), request.chart(), request.loginId())))
        .resolve(URLEncoder.encode(version, UTF_8) + SUFFIX);
  }
}
