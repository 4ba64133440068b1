const int scale = -1;
