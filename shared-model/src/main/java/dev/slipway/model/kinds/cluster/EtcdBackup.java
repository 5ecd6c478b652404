package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Cron;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * When snapshots of a cluster's etcd are taken, and where they go.
 *
 * @param schedule five cron fields, in UTC
 * @param keep how many snapshots are kept
 * @param s3 the bucket; left out, they go to the talos service's backup folder
 */
public record EtcdBackup(String schedule, @Default("24") int keep, @Nullable S3 s3) {
  /**
   * A bucket.
   *
   * @param bucket its name
   * @param prefix what the snapshots' keys begin with
   * @param endpoint the server's URL; left out, Amazon's
   * @param region the bucket's region
   * @param credentialsSecret a Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
   */
  public record S3(
      String bucket,
      @Default("\"\"") String prefix,
      @Nullable String endpoint,
      @Default("\"us-east-1\"") String region,
      String credentialsSecret) {
    private static final Pattern PREFIX = Pattern.compile("(\\w[\\w.-]*/)*+(\\w[\\w.-]*)?");

    void check(Field s3) {
      Formats.dnsName(bucket, 63, s3.at("bucket"));
      s3.at("prefix")
          .require(
              prefix.length() <= 200 && PREFIX.matcher(prefix).matches(),
              "must be a relative path, such as backups/etcd");
      Formats.namespace(region, s3.at("region"));
      Formats.objectName(credentialsSecret, s3.at("credentialsSecret"));
      if (endpoint != null) {
        Formats.url(endpoint, List.of("http", "https"), s3.at("endpoint"));
      }
    }
  }

  public Cron cron() {
    return Cron.parse(schedule).orElseThrow();
  }

  void check(Field backup) {
    backup
        .at("schedule")
        .require(
            Cron.parse(schedule).isPresent(),
            "must be a cron schedule of five numeric fields, such as \"0 * * * *\"");
    backup.at("keep").require(keep >= 1, "must be at least 1");
    if (s3 != null) {
      s3.check(backup.at("s3"));
    }
  }
}
