#include <QSvgRenderer>

int main() {
  QSvgRenderer image(QByteArray("<svg width='4' height='3'/>"));
  return image.defaultSize() == QSize(4, 3) ? 0 : 1;
}
