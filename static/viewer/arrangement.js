/** The area that an image covers when it is fitted into a box. */
function areaIn(width, height, image) {
  const imageHeight = image.height * (image.aspect ?? 1);
  const fit = Math.min(width / image.width, height / imageHeight);
  return image.width * imageHeight * fit ** 2;
}

/** Whether two images are larger one above the other than side by side. */
export function areLargerStacked(images, { width, height }) {
  let stacked = 0;
  let sideBySide = 0;
  for (const image of images) {
    stacked += areaIn(width, height / 2, image);
    sideBySide += areaIn(width / 2, height, image);
  }
  return stacked > sideBySide;
}
