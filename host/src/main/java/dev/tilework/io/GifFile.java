package dev.tilework.io;

import dev.tilework.io.ImageFile.Decoded;
import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadata;
import org.w3c.dom.Element;

/** What ImageIO's GIF reader leaves undone: a frame may cover only a part of the picture, and the reader gives that part. */
final class GifFile {
    private GifFile() {}

    static Decoded decode(ImageInput input, ImageReader reader) throws IOException {
        ImageFile.checkHeader(input, reader);
        Element screen = element(reader.getStreamMetadata(), "LogicalScreenDescriptor");
        Element place = element(reader.getImageMetadata(0), "ImageDescriptor");
        int left = number(place, "imageLeftPosition");
        int top = number(place, "imageTopPosition");
        int width = Math.max(number(screen, "logicalScreenWidth"), left + reader.getWidth(0));
        int height = Math.max(number(screen, "logicalScreenHeight"), top + reader.getHeight(0));
        ImageFile.requireWithinLimit(input, width, height);
        BufferedImage frame = reader.read(0);
        boolean whole = frame.getWidth() == width && frame.getHeight() == height;
        return new Decoded(whole ? frame : placed(frame, left, top, width, height), Orientation.UPRIGHT);
    }

    private static BufferedImage placed(BufferedImage frame, int left, int top, int width, int height) {
        IndexColorModel palette = (IndexColorModel) frame.getColorModel();
        WritableRaster picture = frame.getRaster().createCompatibleWritableRaster(width, height);
        int[] background = new int[width];
        Arrays.fill(background, Math.max(palette.getTransparentPixel(), 0));
        for (int y = 0; y < height; y++) {
            picture.setPixels(0, y, width, 1, background);
        }
        picture.setRect(left, top, frame.getRaster());
        return new BufferedImage(palette, picture, false, null);
    }

    private static Element element(IIOMetadata metadata, String name) {
        Element root = (Element) metadata.getAsTree(metadata.getNativeMetadataFormatName());
        return (Element) root.getElementsByTagName(name).item(0);
    }

    private static int number(Element element, String attribute) {
        return Integer.parseInt(element.getAttribute(attribute));
    }
}
