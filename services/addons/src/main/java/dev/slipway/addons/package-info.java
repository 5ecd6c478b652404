/** The add-on service, which installs AddonSets as Helm releases. */
@NullMarked
package dev.slipway.addons;

import org.jspecify.annotations.NullMarked;
