/** The service that installs add-ons: it joins the chassis to the engine. */
@NullMarked
package dev.slipway.addons;

import org.jspecify.annotations.NullMarked;
