package dev.slipway.talos.backup;

import dev.slipway.model.kinds.cluster.EtcdBackup;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A prefix in a bucket. It uses the given keys alone, and never the machine's own. */
final class S3SnapshotStore implements SnapshotStore {
  private final S3Client client;
  private final String bucket;
  private final String prefix;

  S3SnapshotStore(EtcdBackup.S3 settings, String folder, String keyId, String secretKey) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            .defaultsMode(DefaultsMode.STANDARD)
            .region(Region.of(settings.region()))
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(keyId, secretKey)))
            // Many servers that speak S3 lack Amazon's newer checksums. A snapshot carries its own.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (settings.endpoint() != null) {
      builder.endpointOverride(URI.create(settings.endpoint())).forcePathStyle(true);
    }
    this.client = builder.build();
    this.bucket = settings.bucket();
    this.prefix = settings.prefix().replaceFirst("([^/])$", "$1/") + folder + "/";
  }

  @Override
  public List<String> list() throws IOException {
    return call(
        () ->
            client
                .listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix))
                .contents()
                .stream()
                .map(object -> object.key().substring(prefix.length()))
                .toList());
  }

  @Override
  public void put(String name, Path file) throws IOException {
    call(
        () ->
            client.putObject(
                request -> request.bucket(bucket).key(prefix + name), RequestBody.fromFile(file)));
  }

  @Override
  public InputStream open(String name) throws IOException {
    return call(() -> client.getObject(request -> request.bucket(bucket).key(prefix + name)));
  }

  @Override
  public void delete(String name) throws IOException {
    call(() -> client.deleteObject(request -> request.bucket(bucket).key(prefix + name)));
  }

  @Override
  public void close() {
    client.close();
  }

  /**
   * The server's own message is left out: it may quote the key id, and differs with each request.
   */
  private <T> T call(Supplier<T> call) throws IOException {
    try {
      return call.get();
    } catch (S3Exception e) {
      throw new IOException(
          "the bucket %s answers HTTP %s (%s)"
              .formatted(bucket, e.statusCode(), e.awsErrorDetails().errorCode()));
    } catch (SdkException e) {
      throw new IOException("the bucket " + bucket + " cannot be reached", e.getCause());
    }
  }
}
